/** One script for the caller and one for workers, which have no import map. Each import would cost a page a round trip. */
import { build } from 'esbuild';

await build({
  entryPoints: ['src/index.ts', 'src/worker.ts'],
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  target: 'es2022',
  external: ['@visionops/core'],
});
