import { configure, externalDataOf, type Ort, openOnnxruntime } from '../models/open-onnxruntime.js';
import { servePage, urlOf } from './serve.js';

/** It stays a script of its own, which its threads load too. */
declare const ort: Ort;

await servePage(async ({ file, externalFiles, threads }, read) =>
  openOnnxruntime(ort, urlOf('model', file), {
    ...configure(ort, threads),
    ...(await externalDataOf(read, externalFiles)),
  }),
);
