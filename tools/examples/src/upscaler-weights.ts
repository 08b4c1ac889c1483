import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** One array of the model, on the host. Kernels are HWIO. */
export interface Weight {
  readonly shape: readonly number[];
  readonly values: Float32Array;
}

/** The model's arrays by their Keras names, such as `F_0/kernel` and `F_0/bias`. */
export type UpscalerWeights = Readonly<Record<string, Weight>>;

interface ModelJson {
  weightsManifest: [{ paths: [string]; weights: { name: string; shape: number[] }[] }];
}

/** The original TensorFlow.js `model.json`. The package exports only its entry, so the path starts there. */
export function upscalerModelPath(): string {
  const entry = createRequire(import.meta.url).resolve('@upscalerjs/default-model');
  return join(dirname(entry), '../../../../../models/model.json');
}

/** Reads the pretrained weights of `@upscalerjs/default-model`. Needs no device and no TensorFlow.js. */
export async function loadUpscalerWeights(): Promise<UpscalerWeights> {
  const model: ModelJson = JSON.parse(await readFile(upscalerModelPath(), 'utf8'));
  const [{ paths, weights }] = model.weightsManifest;
  const shard = await readFile(join(dirname(upscalerModelPath()), paths[0]));
  const floats = new Float32Array(Uint8Array.from(shard).buffer);

  const byName: Record<string, Weight> = {};
  let start = 0;
  for (const { name, shape } of weights) {
    const end = start + shape.reduce((count, size) => count * size, 1);
    byName[name] = { shape, values: floats.subarray(start, end) };
    start = end;
  }
  return byName;
}
