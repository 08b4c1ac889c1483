/** The suite as a command, for a process that needs its own environment, or a machine with no test runner. */
import { parseArgs } from 'node:util';
import { createDevice } from '@visionops/core';
import { applies, type Sampling } from './checks/index.js';
import { cacheReferenceOnDisk } from './disk-cache.js';
import { PLUGINS } from './plugins.js';
import { SUITES, type SuiteName } from './suites.js';

function positive(flag: string, value: string): number {
  if (Number(value) > 0) return Number(value);
  throw new Error(`--${flag} must be a positive number, got '${value}'`);
}

function variantOf(flag: string): Sampling['variant'] {
  const [, dtype, layout] = /^(float(?:16|32|64)),(NCHW|NHWC)$/.exec(flag) ?? [];
  if (dtype) return { dtype, layout } as Sampling['variant'];
  throw new Error(`--variant must be like float16,NHWC, got '${flag}'`);
}

async function main(): Promise<void> {
  const text = (fallback: string) => ({ type: 'string', default: fallback }) as const;
  const { values } = parseArgs({
    options: {
      backend: text('reference'),
      suite: text('operators'),
      match: text(''),
      runs: text('1'),
      seed: text('1'),
      shard: text('1/1'),
      variant: { type: 'string' },
      cache: { type: 'boolean' },
    },
  });
  const { backend, suite, match } = values;
  if (!Object.hasOwn(PLUGINS, backend))
    throw new Error(`--backend must be one of ${Object.keys(PLUGINS).join(', ')}`);
  if (!Object.hasOwn(SUITES, suite))
    throw new Error(`--suite must be one of ${Object.keys(SUITES).join(', ')}`);
  const sampling: Sampling = {
    runs: positive('runs', values.runs),
    seed: positive('seed', values.seed),
    only32Bits: backend === 'webgpu',
    noFloat64: backend === 'wasm',
    variant: values.variant === undefined ? undefined : variantOf(values.variant),
  };
  const [shard, shards] = values.shard.split('/').map((part) => positive('shard', part));
  if (!(shard <= shards)) throw new Error(`--shard must be like 2/6, got '${values.shard}'`);
  const matching = Object.entries(SUITES[suite as SuiteName].sections)
    .flatMap(([section, list]) => list.map((check) => ({ ...check, title: `${section}: ${check.title}` })))
    .filter((check) => new RegExp(match).test(check.title) && applies(check, sampling));
  if (matching.length === 0) throw new Error(`no check matches '${match}'`);
  const checks = matching.filter((_, i) => i % shards === shard - 1);

  if (values.cache) cacheReferenceOnDisk();
  const device = await createDevice(PLUGINS[backend]());
  console.log(backend, JSON.stringify(device.info));
  let failed = 0;
  for (const { title, run } of checks) {
    await run(device, sampling).catch((error: Error) => {
      failed++;
      console.error(`FAILED ${title}\n${error.message}`);
    });
  }
  await device.close();
  console.log(`${backend}: ${checks.length - failed} passed, ${failed} failed`);
  if (failed > 0) process.exitCode = 1;
}

await main().catch((error: Error) => {
  console.error(`conformance: ${error.message}`);
  process.exitCode = 1;
});
