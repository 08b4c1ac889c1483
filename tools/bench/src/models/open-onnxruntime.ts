/** The parts of onnxruntime that the benchmark uses. It is installed at first use, so its own types are not here. */
import { type HostTensor, mapValues } from '../host-tensor.js';
import type { OpenModel, ReadFile } from './opened.js';

interface OrtTensor {
  readonly type: HostTensor['dtype'];
  readonly data: HostTensor['data'];
  readonly dims: readonly number[];
}

export interface Session {
  run(feeds: Record<string, OrtTensor>, outputs?: string[]): Promise<Record<string, OrtTensor>>;
  release(): Promise<void>;
}

export interface Ort {
  readonly env: { versions: { node?: string; web?: string }; wasm: { numThreads: number } };
  readonly Tensor: new (dtype: string, data: unknown, dims: readonly number[]) => OrtTensor;
  readonly InferenceSession: { create(model: Uint8Array | string, options: object): Promise<Session> };
}

export function describeOrt({ env: { versions } }: Ort): string {
  return versions.web ? `onnxruntime-web ${versions.web}` : `onnxruntime-node ${versions.node}`;
}

/** Its best settings for the CPU. onnxruntime-web has one pool of threads for all sessions, which this sizes too. */
export function configure(ort: Ort, threads: number): object {
  if (ort.env.versions.web) ort.env.wasm.numThreads = threads;
  return {
    executionProviders: [ort.env.versions.web ? 'wasm' : 'cpu'],
    graphOptimizationLevel: 'all',
    intraOpNumThreads: threads,
    interOpNumThreads: 1,
    logSeverityLevel: 3,
  };
}

/** onnxruntime-web cannot find a model's other files by itself. */
export async function externalDataOf(read: ReadFile, files: readonly string[]): Promise<object> {
  return { externalData: await Promise.all(files.map(async (path) => ({ path, data: await read(path) }))) };
}

export async function openOnnxruntime(ort: Ort, location: string, options: object): Promise<OpenModel> {
  // Its errors are reported in the table, so its log stays quiet.
  const session = await ort.InferenceSession.create(location, { ...options, logSeverityLevel: 4 });
  return {
    description: describeOrt(ort),
    async run(arrays) {
      const feeds = mapValues(arrays, ({ dtype, data, shape }) => new ort.Tensor(dtype, data, shape));
      return mapValues(await session.run(feeds), ({ type, data, dims }): HostTensor => {
        // It gives a Float16Array where the engine has one.
        const values = type === 'float16' ? new Uint16Array(data.buffer, data.byteOffset, data.length) : data;
        return { data: values, shape: dims, dtype: type };
      });
    },
  };
}
