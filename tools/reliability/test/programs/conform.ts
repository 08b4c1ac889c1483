/** `conform.ts ADDON THREADS RUNS [SECTION]` runs the conformance suite, and prints the number of checks passed. */
import { CHECKS } from '../../../conformance/src/checks/index.js';
import { cacheReferenceOnDisk } from '../../../conformance/src/disk-cache.js';
import { LAYER_CHECKS } from '../../../conformance/src/layers/index.js';
import { open } from './open.js';

const [file, threads, runs, section] = process.argv.slice(2);
cacheReferenceOnDisk();
const device = await open(file, { threads: Number(threads) });
const sampling = {
  runs: Number(runs) * Number(process.env.CONFORMANCE_RUNS || 1),
  seed: Number(process.env.CONFORMANCE_SEED || 1),
};
const checks = section ? (CHECKS[section] ?? LAYER_CHECKS[section]) : Object.values(CHECKS).flat();
for (const { run } of checks) await run(device, sampling);
await device.close();
console.log(checks.length);
