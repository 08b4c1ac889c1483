import { externalDataOf, openOnnxruntime } from '../models/open-onnxruntime.js';
import { ort, SESSION_OPTIONS } from './ort.js';
import { isWasm } from './serve.js';
import { serveModel } from './serve-model.js';

await serveModel(async ({ path, externalFiles }, read) =>
  openOnnxruntime(ort, path, {
    ...SESSION_OPTIONS,
    ...(isWasm && (await externalDataOf(read, externalFiles))),
  }),
);
