import { defineConfig } from 'vitest/config';

const HALF_AN_HOUR = 30 * 60_000;

/** For `npm run release-check`. */
export default defineConfig({
  test: {
    include: ['test/*.check.ts'],
    testTimeout: HALF_AN_HOUR,
    hookTimeout: HALF_AN_HOUR,
    reporters: 'verbose',
  },
});
