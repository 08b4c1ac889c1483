import { join } from 'node:path';
import type { Installation } from '@visionops/addon/internal';

declare const __non_webpack_require__: NodeJS.Require;

export const INSTALLATION: Installation = {
  id: 'cuda',
  // A CommonJS bundle has no URL.
  module: import.meta.url ?? __filename,
  build: { script: 'build:cuda', needs: 'Linux, nvcc and a C++20 compiler' },
  forTracers: () => [
    join(__dirname, 'visionops.node'),
    join(__dirname, `../../cuda-${process.platform}-${process.arch}/visionops.node`),
    __non_webpack_require__.resolve('@visionops/cuda'),
    __non_webpack_require__.resolve('visionops/cuda'),
  ],
};
