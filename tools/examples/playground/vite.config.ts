import { defineConfig } from 'vite';

export default defineConfig({
  // Relative addresses, so that the files work from any folder of a host.
  base: './',
  build: { outDir: '../../../out/playground', emptyOutDir: true, assetsInlineLimit: 0 },
  worker: { format: 'es' },
  // With these, wasm gets more than one thread.
  server: {
    headers: { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' },
  },
});
