import { defineConfig } from 'vitest/config';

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
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
