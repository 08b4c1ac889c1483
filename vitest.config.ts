import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These take minutes. Vitest starts with the largest files, which would leave them to one core at the end. */
const SLOWEST = /conformance.*\.full\.|emulated|clang|sanitizers|rehearsal/;

class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (SLOWEST.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    // `npm run test:full` takes the files named *.full.test.ts, and `npm test` the others.
    include: ['{packages,backends,tools}/*/test/**/*.test.ts'],
    // Built packages load as Node loads them for users, and not through Vite's transform.
    server: { deps: { external: [/\/dist\//] } },
    typecheck: {
      enabled: true,
      include: ['packages/*/test/*.test-d.ts'],
      tsconfig: 'packages/tsconfig.test.json',
    },
    // Vitest would keep one core for itself, which is half of a small machine.
    maxWorkers: '100%',
    sequence: { sequencer: SlowestFirst },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
