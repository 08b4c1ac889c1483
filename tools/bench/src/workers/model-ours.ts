import { basename } from 'node:path';
import { cpuNative } from '@visionops/cpu-native';
import { wasm } from '@visionops/wasm';
import { openOurs } from '../models/open-ours.js';
import { isWasm, threads } from './serve.js';
import { serveModel } from './serve-model.js';

await serveModel(({ path }, read) =>
  openOurs((isWasm ? wasm : cpuNative)({ threads }), read, basename(path)),
);
