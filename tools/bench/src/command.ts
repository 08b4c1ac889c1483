import { constants } from 'node:os';
import { Worker } from './contenders/worker.js';

/** Runs `main` as a command that leaves no peer behind, however it ends. */
export async function runCommand(main: () => Promise<void>): Promise<void> {
  process.on('exit', Worker.stopAll);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }
  try {
    await main();
  } catch (error) {
    console.error(`bench: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  } finally {
    Worker.stopAll();
  }
}
