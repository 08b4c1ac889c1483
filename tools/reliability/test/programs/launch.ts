/** Starts the programs of this folder, each in a Node of its own. */
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { lacking, run } from '../../../../backends/cuda/test/support.js';

const SANITIZERS = {
  // Node itself never frees some of its memory.
  address: ['libasan.so', { ASAN_OPTIONS: 'detect_leaks=0', UBSAN_OPTIONS: 'print_stacktrace=1' }],
  // See `racesIn`.
  thread: ['libtsan.so', { TSAN_OPTIONS: 'exitcode=0' }],
} as const;

const pathOf = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

/** A sanitized build of cpu-native's addon, and the environment in which it loads. */
export function sanitized(skip, kind: keyof typeof SANITIZERS) {
  const file = pathOf(`../../../../backends/cpu-native/build/sanitized/${kind}/visionops.node`);
  if (!existsSync(file))
    lacking(skip, 'the sanitized addon is missing: `npm run test:full` builds it with g++, on Linux');
  const [library, options] = SANITIZERS[kind];
  const runtime = execFileSync(process.env.CXX || 'c++', [`-print-file-name=${library}`], {
    encoding: 'utf8',
  });
  return { file, env: { LD_PRELOAD: runtime.trim(), ...options } };
}

export function launch(env: object, program: string, ...args: string[]) {
  const loader = program.endsWith('.ts') ? ['--import', 'tsx'] : [];
  return run(process.execPath, [...loader, pathOf(program), ...args], env);
}

/** TSan's reports, less those with an access by Node, which is not instrumented and seems to race with itself. */
export function racesIn(stderr: string) {
  return stderr.split(/^=+$/m).filter((report) => {
    const accesses = report.split('\n\n').slice(0, report.includes('data race') ? 2 : 1);
    return (
      report.includes('WARNING') && accesses.every((stack) => /visionops\.node|failed to restore/.test(stack))
    );
  });
}
