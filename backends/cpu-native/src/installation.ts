import { join } from 'node:path';
import type { Installation } from '@visionops/addon/internal';

declare const __non_webpack_require__: NodeJS.Require;

export const INSTALLATION: Installation = {
  id: 'cpu-native',
  // A CommonJS bundle has no URL.
  module: import.meta.url ?? __filename,
  build: { script: 'build', needs: 'a C++20 compiler' },
  alternative: 'use wasm() from @visionops/wasm, which needs no build',
  forTracers: () => [
    join(__dirname, 'visionops.node'),
    join(__dirname, `../../cpu-native-${process.platform}-${process.arch}/visionops.node`),
    join(__dirname, `../../cpu-native-${process.platform}-${process.arch}-musl/visionops.node`),
    __non_webpack_require__.resolve('@visionops/cpu-native'),
    __non_webpack_require__.resolve('visionops/cpu-native'),
  ],
};
