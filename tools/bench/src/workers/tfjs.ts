import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { HostTensor } from '../host-tensor.js';
import { type Loaded, requirePeer, serve } from './serve.js';

interface TfTensor {
  readonly shape: readonly number[];
  dataSync(): Float32Array;
  dispose(): void;
}

const tf = requirePeer<{
  version_core: string;
  setBackend(name: string): Promise<boolean>;
  env(): { getAsync(flag: string): Promise<boolean> };
  tensor(data: unknown, shape: readonly number[]): TfTensor;
  tidy<Result>(body: () => Result): Result;
  io: { fromMemory(artifacts: object): unknown };
}>('@tensorflow/tfjs-core');
const { loadLayersModel } = requirePeer<{
  loadLayersModel(source: unknown): Promise<{ apply(x: TfTensor): TfTensor; dispose(): void }>;
}>('@tensorflow/tfjs-layers');
const wasm = requirePeer<{ getThreadsCount(): number }>('@tensorflow/tfjs-backend-wasm');

async function load({ modelPath, image }: { modelPath: string; image: HostTensor }): Promise<Loaded> {
  const { modelTopology, weightsManifest } = JSON.parse(readFileSync(modelPath, 'utf8'));
  const [{ paths, weights }] = weightsManifest;
  const { buffer } = new Uint8Array(readFileSync(join(dirname(modelPath), paths[0])));
  const model = await loadLayersModel(
    tf.io.fromMemory({ modelTopology, weightSpecs: weights, weightData: buffer }),
  );
  const x = tf.tensor(image.data, image.shape);
  // The wasm backend computes as it is called, so no readback is needed to time it.
  const upscale = (): TfTensor => tf.tidy(() => model.apply(x));
  return {
    call: () => upscale().dispose(),
    async results() {
      const y = upscale();
      const data = y.dataSync();
      y.dispose();
      return { y: { data, shape: y.shape, dtype: 'float32' } };
    },
    dispose: () => [x.dispose(), model.dispose()],
  };
}

if (!(await tf.setBackend('wasm'))) throw new Error('the wasm backend of TensorFlow.js did not start');
const simd = (await tf.env().getAsync('WASM_HAS_SIMD_SUPPORT')) ? 'with' : 'without';
await serve(
  () =>
    `TensorFlow.js ${tf.version_core} (wasm ${simd} SIMD, on ${wasm.getThreadsCount()} thread: it starts no more in Node)`,
  load,
);
