import { type HostTensor, type HostTensors, mapValues } from '../host-tensor.js';
import { type Loaded, requirePeer, serve, threads } from './serve.js';

interface OrtTensor {
  readonly data: Float32Array;
  readonly dims: readonly number[];
}

interface Session {
  run(feeds: Record<string, OrtTensor>, outputs: string[]): Promise<Record<string, OrtTensor>>;
  release(): Promise<void>;
}

const ort = requirePeer<{
  env: { versions: { node: string } };
  Tensor: new (dtype: string, data: unknown, dims: readonly number[]) => OrtTensor;
  InferenceSession: { create(model: Uint8Array, options: object): Promise<Session> };
}>('onnxruntime-node');

interface Model {
  readonly model: HostTensor;
  readonly feeds: HostTensors;
  /** For the WebGPU provider: a model that gives its input back, which leaves it on the GPU. */
  readonly uploader?: HostTensor;
}

async function load({ model, feeds, uploader }: Model): Promise<Loaded> {
  const open = ({ data }: HostTensor, options: object = {}): Promise<Session> =>
    ort.InferenceSession.create(new Uint8Array(data.buffer), {
      executionProviders: [uploader ? 'webgpu' : 'cpu'],
      graphOptimizationLevel: 'all',
      intraOpNumThreads: threads,
      interOpNumThreads: 1,
      logSeverityLevel: 3,
      ...options,
    });
  const session = await open(model, uploader && { preferredOutputLocation: { y: 'cpu', corner: 'cpu' } });
  let tensors = mapValues(feeds, ({ dtype, data, shape }) => new ort.Tensor(dtype, data, shape));
  const uploading = uploader && (await open(uploader, { preferredOutputLocation: 'gpu-buffer' }));
  if (uploading) {
    const { y } = await uploading.run(tensors, ['y']);
    tensors = mapValues(tensors, () => y);
  }
  return {
    call: () => session.run(tensors, ['corner']),
    async results() {
      const { y } = await session.run(tensors, ['y']);
      return { y: { data: y.data, shape: y.dims, dtype: 'float32' } };
    },
    dispose: () => Promise.all([session.release(), uploading?.release()]),
  };
}

await serve(`onnxruntime-node ${ort.env.versions.node}`, load);
