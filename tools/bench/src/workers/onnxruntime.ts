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

async function load({ model, feeds }: { model: HostTensor; feeds: HostTensors }): Promise<Loaded> {
  const session = await ort.InferenceSession.create(new Uint8Array(model.data.buffer), {
    executionProviders: ['cpu'],
    graphOptimizationLevel: 'all',
    intraOpNumThreads: threads,
    interOpNumThreads: 1,
    logSeverityLevel: 3,
  });
  const tensors = mapValues(feeds, ({ dtype, data, shape }) => new ort.Tensor(dtype, data, shape));
  return {
    call: () => session.run(tensors, ['corner']),
    async results() {
      const { y } = await session.run(tensors, ['y']);
      return { y: { data: y.data, shape: y.dims, dtype: 'float32' } };
    },
    dispose: () => session.release(),
  };
}

await serve(`onnxruntime-node ${ort.env.versions.node}`, load);
