import { externalDataOf, openOnnxruntime } from '../models/open-onnxruntime.js';
import { ort, SESSION_OPTIONS } from './ort.js';
import { isWasm, isWebGpu } from './serve.js';
import { serveModel } from './serve-model.js';

await serveModel(async ({ path, externalFiles }, read) =>
  openOnnxruntime(ort, path, {
    ...SESSION_OPTIONS,
    ...(isWebGpu && { executionProviders: ['webgpu', 'cpu'] }),
    ...(isWasm && (await externalDataOf(read, externalFiles))),
  }),
);
