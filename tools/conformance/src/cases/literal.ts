import type { DType } from '@visionops/core';
import type { Shape } from '@visionops/core/operator';
import { countOf } from '../host.js';
import type { FunctionName, Options } from '../operators.js';

/** An activation is NCHW, and a weight is in its operator's default order. */
export interface Literal {
  readonly shape: Shape;
  readonly values: ArrayLike<number>;
}

export type Literals = Readonly<Record<string, Literal>>;

/** A call whose results are written down, and so hold the reference backend to account too. */
export interface StatedCase {
  readonly name: FunctionName;
  readonly title: string;
  /** Every float dtype by default. */
  readonly dtypes?: readonly DType[];
  readonly options?: Options;
  readonly inputs: Literals;
  readonly outputs: Literals;
  readonly dy?: Literal;
  readonly gradients?: Literals;
}

export const NAN: number = Number.NaN;
export const INF: number = Number.POSITIVE_INFINITY;

export function filled(shape: Shape, value: number): Literal {
  return { shape, values: new Array<number>(countOf(shape)).fill(value) };
}

/** One image of one row, with a channel per argument. */
export function row(...channels: number[][]): Literal {
  return { shape: [1, channels.length, 1, channels[0].length], values: channels.flat() };
}

/** One image of one channel. */
export function plane(...rows: number[][]): Literal {
  return { shape: [1, 1, rows.length, rows[0].length], values: rows.flat() };
}
