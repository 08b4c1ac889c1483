import type { DType } from '@visionops/core';
import type { HostTensor } from '../host.js';
import type { Options } from '../operators.js';
import type { Draw } from './draw.js';

/**
 * What an element's error is a share of: its `own` size, the larger of that and 1 (`unit`), or the `largest`
 * element's. Integers are always `exact`, and gradients are held to the `largest`.
 */
export type Accuracy = 'exact' | 'own' | 'unit' | 'largest';

/** A function's arguments. Those of a list `tensors` are `tensors.0`, `tensors.1`... */
export interface Sketch {
  readonly inputs: Readonly<Record<string, HostTensor | number | undefined>>;
  readonly options?: Options;
  /** The results, where PyTorch has none to give or gives others. */
  readonly expected?: Readonly<Record<string, readonly number[]>>;
  /** Its golden has no gradients. */
  readonly forwardOnly?: boolean;
}

/** Some calls of one function. Every check draws from these. */
export interface Family {
  readonly name: string;
  /** Set for a stated case, which is always the same and is only held to its golden. */
  readonly stated?: string;
  readonly dtypes: readonly DType[];
  readonly accuracy: Accuracy;
  /** How many float cases have a golden. The other checks draw in proportion. */
  readonly weight: number;
  draw(draw: Draw): Sketch;
}

export const FLOATS: readonly DType[] = ['float32', 'float16', 'float64'];
export const NUMBERS: readonly DType[] = ['float32', 'int32', 'float16', 'uint8', 'float64', 'int64', 'int8'];
export const EVERY: readonly DType[] = [...NUMBERS, 'bool'];

/** A family for each of the functions in `names`, which spaces separate. */
export function families(
  names: string,
  dtypes: readonly DType[],
  accuracy: Accuracy,
  weight: number,
  draw: Family['draw'],
): Family[] {
  return names.split(' ').map((name) => ({ name, dtypes, accuracy, weight, draw }));
}

export const positive = (value: number): number => Math.abs(value) + 0.125;
export const nonzero = (value: number): number => (Math.abs(value) < 0.125 ? 1 : value);
