/** `npm run fuzz`: the long form of every fuzzer, on new cases. CONFORMANCE_SEED and CONFORMANCE_RUNS override. */
import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';

const FILES = [
  'packages/io/test/fuzz.test.ts',
  'tools/conformance/test/cuda.test.ts',
  'tools/conformance/test/instruction-sets.full.test.ts',
  'tools/conformance/test/reference.test.ts',
  'tools/reliability/test/addon-fuzz.full.test.ts',
  'tools/reliability/test/gpu-fuzz.full.test.ts',
  'tools/reliability/test/sanitizers.full.test.ts',
];

const seed = process.env.CONFORMANCE_SEED || String(randomInt(1, 2 ** 30));
const runs = process.env.CONFORMANCE_RUNS || '8';
console.log(`Fuzzing with CONFORMANCE_SEED=${seed} CONFORMANCE_RUNS=${runs}`);
const flags = ['--testNamePattern=hostile|damaged', '--testTimeout=0', '--typecheck.enabled=false'];
const { status } = spawnSync('npx', ['vitest', 'run', ...FILES, ...flags], {
  stdio: 'inherit',
  env: {
    ...process.env,
    CONFORMANCE_SEED: seed,
    CONFORMANCE_RUNS: runs,
    VISIONOPS_FUZZ_RUNS: process.env.VISIONOPS_FUZZ_RUNS || String(Math.ceil(5000 * Number(runs))),
  },
});
process.exitCode = status ?? 1;
