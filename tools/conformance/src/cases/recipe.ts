import type { DType, FloatDType, Layout } from '@visionops/core';
import type { Shape } from '@visionops/core/operator';
import fc from 'fast-check';
import type { FunctionName, Options } from '../operators.js';

export type Mode = 'new' | 'write' | 'add';

/** All that is needed to rebuild a case. A failure prints it. */
export interface Recipe {
  readonly name: FunctionName;
  readonly dtype: DType;
  readonly shapes: Readonly<Record<string, Shape>>;
  readonly options: Options;
  /** The gradients to check, and where each goes. */
  readonly want: Readonly<Record<string, Mode>>;
  readonly seed: number;
  /** Keep the values away from ties and whole-number positions, where the derivative jumps. */
  readonly smooth?: boolean;
}

/** Shapes that a backend is likely to treat alike. */
export interface Family {
  readonly name: FunctionName;
  readonly title: string;
  readonly recipes: fc.Arbitrary<Recipe>;
  /** Cases per check, at a scale of 1. */
  readonly runs: number;
  readonly forwardOnly?: boolean;
}

export function range(min: number, max: number): fc.Arbitrary<number> {
  return fc.integer({ min, max });
}

export function both<T>(each: fc.Arbitrary<T>): fc.Arbitrary<[T, T]> {
  return fc.tuple(each, each);
}

export function square(side: fc.Arbitrary<number>): fc.Arbitrary<[number, number]> {
  return side.map((size) => [size, size]);
}

/** A count that lies beside a multiple of a vector's width half of the time. */
export function channels(min: number, max: number): fc.Arbitrary<number> {
  const edges = [4, 8, 16, 24, 32, 48, 64, 80, 96, 128, 192, 256, 512]
    .flatMap((size) => [size - 1, size, size, size + 1])
    .filter((size) => size >= min && size <= max);
  return fc.oneof(range(min, max), fc.constantFrom(...edges));
}

export const floatDTypes: fc.Arbitrary<FloatDType> = fc.constantFrom(
  'float32',
  'float32',
  'float64',
  'float16',
);
export const layouts: fc.Arbitrary<Layout> = fc.constantFrom('NCHW', 'NHWC');
export const seeds: fc.Arbitrary<number> = fc.noShrink(fc.nat());
export const modes: fc.Arbitrary<Mode> = fc.constantFrom('new', 'write', 'add');

/** Some of the gradients `names`, and all of them half of the time. */
export function wants(names: string[]): fc.Arbitrary<Record<string, Mode>> {
  return fc
    .tuple(
      fc.oneof(fc.subarray(names, { minLength: 1 }), fc.constant(names)),
      fc.tuple(...names.map(() => modes)),
    )
    .map(([chosen, picked]) => Object.fromEntries(chosen.map((name, i) => [name, picked[i]])));
}
