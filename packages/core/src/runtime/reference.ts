import type { Backend, BackendPlugin, CallSpecs, Kernel, OutputSpec } from '../contract/backend.js';
import type { KernelDefinition, Values } from '../operator/definition.js';
import { groupLists } from '../operator/inputs.js';
import { ARRAY_TYPES, type ArrayOf, allocating, type DType } from '../values/dtype.js';
import { fromFloat16, toFloat16 } from '../values/float16.js';

/** Reference kernels see three array types, and results are rounded once, on the way back. */
const WIDE_TYPES = {
  float32: Float64Array,
  float64: Float64Array,
  float16: Float64Array,
  int8: Int32Array,
  uint8: Int32Array,
  bool: Int32Array,
  int32: Int32Array,
  int64: BigInt64Array,
} as const;

function widen(buffer: ArrayBuffer, dtype: DType): Values {
  if (dtype === 'float16') return new Float64Array(fromFloat16(new Uint16Array(buffer)));
  const stored = new ARRAY_TYPES[dtype](buffer);
  return stored instanceof WIDE_TYPES[dtype] ? stored : new WIDE_TYPES[dtype](stored as never);
}

function store(buffer: ArrayBuffer, values: Values, { dtype, accumulate }: OutputSpec): void {
  // The casts stand for "both bigint or both number", which the dtype guarantees.
  const results = values as Float64Array;
  if (accumulate) {
    const earlier = widen(buffer, dtype) as Float64Array;
    for (let i = 0; i < results.length; i++) results[i] += earlier[i];
  }
  const target = new ARRAY_TYPES[dtype](buffer) as ArrayOf<Exclude<DType, 'int64'>>;
  target.set(dtype === 'float16' ? toFloat16(results) : results);
}

type Buffers = Readonly<Record<string, ArrayBuffer>>;

/** Runs each call at once, on the calling thread. Its buffers are ArrayBuffers. */
class ReferenceBackend implements Backend<ArrayBuffer> {
  #liveBytes = 0;
  #peakBytes = 0;

  kernelFor(operator: KernelDefinition): Kernel<unknown, ArrayBuffer> {
    return {
      op: operator.id,
      backend: 'reference',
      plan: (params, specs) => (inputs, outputs) =>
        allocating(() => this.#run(operator, params, specs, inputs, outputs)),
    };
  }

  alloc(bytes: number): ArrayBuffer {
    const buffer = allocating(() => new ArrayBuffer(bytes));
    this.#liveBytes += bytes;
    return buffer;
  }

  free(buffer: ArrayBuffer): void {
    this.#liveBytes -= buffer.byteLength;
  }

  write(buffer: ArrayBuffer, data: Uint8Array): void {
    new Uint8Array(buffer).set(data);
  }

  async read(buffer: ArrayBuffer, into: Uint8Array): Promise<void> {
    into.set(new Uint8Array(buffer));
  }

  copy(from: ArrayBuffer, to: ArrayBuffer): void {
    this.write(to, new Uint8Array(from));
  }

  clear(buffer: ArrayBuffer): void {
    new Uint8Array(buffer).fill(0);
  }

  async fence(): Promise<void> {}

  memory(): { cachedBytes: number; peakBytes: number } {
    return { cachedBytes: 0, peakBytes: this.#peakBytes };
  }

  async close(): Promise<void> {}

  #run(
    operator: KernelDefinition,
    params: unknown,
    specs: CallSpecs,
    inputs: Buffers,
    outputs: Buffers,
  ): void {
    const sources: Record<string, Values> = {};
    const results: Record<string, Values> = {};
    let scratchBytes = 0;
    for (const [name, { dtype }] of Object.entries(specs.inputs)) {
      sources[name] = widen(inputs[name], dtype);
      if (sources[name].buffer !== inputs[name]) scratchBytes += sources[name].byteLength;
    }
    for (const [name, { dtype, strides, accumulate }] of Object.entries(specs.outputs)) {
      const length = outputs[name].byteLength / ARRAY_TYPES[dtype].BYTES_PER_ELEMENT;
      // A strided result may be a part of its buffer, whose other values stay.
      results[name] = strides && !accumulate ? widen(outputs[name], dtype) : new WIDE_TYPES[dtype](length);
      scratchBytes += results[name].byteLength;
    }
    this.#peakBytes = Math.max(this.#peakBytes, this.#liveBytes + scratchBytes);
    operator.reference(params as never, groupLists<never>(sources), groupLists<never>(results), specs);
    for (const name in results) store(outputs[name], results[name], specs.outputs[name]);
  }
}

/** The plain TypeScript backend. It runs every operator and dtype, anywhere, on the calling thread. */
export function reference(): BackendPlugin {
  return { abi: 1, name: 'reference', start: () => new ReferenceBackend() };
}
