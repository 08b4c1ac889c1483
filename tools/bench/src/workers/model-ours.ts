import { basename } from 'node:path';
import { cpuNative } from '@visionops/cpu-native';
import { wasm } from '@visionops/wasm';
import { webgpu } from '@visionops/webgpu';
import { openOurs } from '../models/open-ours.js';
import { isWasm, isWebGpu, threads } from './serve.js';
import { serveModel } from './serve-model.js';

await serveModel(({ path }, read) =>
  openOurs(isWebGpu ? webgpu() : (isWasm ? wasm : cpuNative)({ threads }), read, basename(path)),
);
