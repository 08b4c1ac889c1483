import { type ArrayOf, type DType, fromFloat16, type Tensor } from '@visionops/core';

type Numbers = ArrayOf<Exclude<DType, 'int64'>>;

/** A tensor on the host. */
export interface Values extends Pick<Tensor, 'dtype' | 'shape'> {
  readonly name: string;
  readonly numbers: Numbers;
  /** The first few, as the tensor has them: `numbers` rounds a large int64. */
  readonly first: readonly (number | bigint)[];
}

const FIRST_COUNT = 8;

export async function readValues(name: string, tensor: Tensor): Promise<Values> {
  const { dtype, shape } = tensor;
  const stored = await tensor.read();
  const data = dtype === 'float16' ? fromFloat16(stored as Uint16Array) : stored;
  const numbers = data instanceof BigInt64Array ? Float64Array.from(data, Number) : data;
  return { name, dtype, shape, numbers, first: [...data.subarray(0, FIRST_COUNT)] };
}
