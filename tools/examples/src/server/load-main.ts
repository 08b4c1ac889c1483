import { parseArgs } from 'node:util';
import { wholeNumber } from '../flags.js';
import { MAX_SIDE } from './limits.js';
import { residentByQuarter, runLoad } from './load.js';

try {
  const text = (fallback: number) => ({ type: 'string', default: String(fallback) }) as const;
  const { values } = parseArgs({ options: { seconds: text(60), clients: text(12), side: text(256) } });
  const seconds = wholeNumber('--seconds', values.seconds, 3600);
  const clients = wholeNumber('--clients', values.clients, 100);
  const side = wholeNumber('--side', values.side, MAX_SIDE);
  console.log(`${clients} clients post images of up to ${side}x${side} for ${seconds} s`);

  let end: number | undefined;
  const isOver = (): boolean => {
    end ??= performance.now() + 1000 * seconds;
    return performance.now() > end;
  };
  const report = await runLoad({ clients, side, isOver });
  const { p50, p99, max } = report.stats[report.stats.length - 1].eventLoopMs;
  console.log(`Answers: ${report.right} right, ${report.wrong} wrong, ${report.refused} refused as excess`);
  console.log(`Largest resident size, by quarter of the run: ${residentByQuarter(report).join(', ')} MiB`);
  console.log(`Event-loop delay: median ${p50.toFixed(1)}, p99 ${p99.toFixed(1)}, most ${max.toFixed(1)} ms`);
  if (report.wrong > 0 || report.right === 0) process.exitCode = 1;
} catch (error) {
  console.error(`load: ${(error as Error).message}`);
  process.exitCode = 1;
}
