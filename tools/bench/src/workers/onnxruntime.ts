import { type HostTensor, type HostTensors, mapValues } from '../host-tensor.js';
import { describeOrt, type Session } from '../models/open-onnxruntime.js';
import { ort, SESSION_OPTIONS } from './ort.js';
import { type Loaded, serve } from './serve.js';

interface Model {
  readonly model: HostTensor;
  readonly feeds: HostTensors;
  /** For the WebGPU provider: a model that gives its input back, which leaves it on the GPU. */
  readonly uploader?: HostTensor;
}

async function load({ model, feeds, uploader }: Model): Promise<Loaded> {
  const open = ({ data }: HostTensor, options: object = {}): Promise<Session> =>
    ort.InferenceSession.create(new Uint8Array(data.buffer), {
      ...SESSION_OPTIONS,
      ...(uploader && { executionProviders: ['webgpu'] }),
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
      return { y: { data: y.data, shape: y.dims, dtype: y.type } };
    },
    dispose: () => Promise.all([session.release(), uploading?.release()]),
  };
}

await serve(() => describeOrt(ort), load);
