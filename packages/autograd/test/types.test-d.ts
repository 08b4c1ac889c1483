import { type Pull, type Vjp, vjp } from '@visionops/autograd';
import { conv2d } from '@visionops/conv2d';
import type { FloatDType, Tensor } from '@visionops/core';
import { roiAlign } from '@visionops/roi-pooling';
import { expectTypeOf, test } from 'vitest';

interface Inputs {
  readonly x: Tensor<'float16'>;
  readonly rois: Tensor<'float32'>;
}

declare const inputs: Inputs;
declare const maybe: 'new' | undefined;
declare const whole: Tensor<'int32'>;
const { value, pull } = vjp(({ x, rois }) => roiAlign(x, rois, { outputSize: 2 }), inputs);

test('the gradients have the keys that are wanted, and the dtypes of their inputs', () => {
  expectTypeOf(value).toEqualTypeOf<Tensor<'float16'>>();
  expectTypeOf(pull(value)).toEqualTypeOf<{ x: Tensor<'float16'>; rois: Tensor<'float32'> }>();
  expectTypeOf(pull(value, { rois: { add: inputs.rois } })).toEqualTypeOf<{ rois: Tensor<'float32'> }>();
  expectTypeOf(pull(value, { x: maybe })).toEqualTypeOf<{ x: Tensor<'float16'> | undefined }>();
});

test('a record of any names will do', () => {
  const weights: Record<string, Tensor<'float64'>> = {};
  const tape = vjp(({ a, b }) => conv2d(a, b), weights);
  expectTypeOf(tape.pull(tape.value).a).toEqualTypeOf<Tensor<'float64'>>();
  expectTypeOf(tape.pull(tape.value, { b: 'new' })).toEqualTypeOf<{ b: Tensor<'float64'> }>();
});

test('mistakes do not compile', () => {
  // @ts-expect-error no such input
  pull(value, { x: 'new', weight: 'new' });
  // @ts-expect-error a target of another dtype
  pull(value, { x: { write: inputs.rois } });
  // @ts-expect-error a dy of another dtype
  pull(inputs.rois);
  // @ts-expect-error fn is synchronous
  vjp(async ({ x }) => x, inputs);
  // @ts-expect-error integers have no gradient
  vjp(() => value, { whole });
});

test('inputs, results, dy and want may all nest', () => {
  type Floats = Tensor<'float32'>;
  const parameters = { stem: inputs, heads: [{ weight: inputs.rois }] };
  const tape = vjp(
    ({ stem, heads }) => ({ x: stem.x, heads: heads.map(({ weight }) => weight), whole }),
    parameters,
  );
  expectTypeOf(tape).toEqualTypeOf<Vjp<typeof parameters, FloatDType, typeof tape.value>>();
  expectTypeOf(tape.value.heads).toEqualTypeOf<Floats[]>();
  expectTypeOf(tape.pull({ heads: [1, inputs.rois] }).heads[0].weight).toEqualTypeOf<Floats>();
  expectTypeOf(tape.pull({ x: 1 }, { stem: { rois: 'new' } })).toEqualTypeOf<{ stem: { rois: Floats } }>();
  expectTypeOf(tape.pull({ x: 1 }, { heads: 'new' })).toEqualTypeOf<{ heads: { weight: Floats }[] }>();
  const [first] = tape.pull({ x: 1 }, { heads: [{ weight: 'new' }] }).heads;
  expectTypeOf(first).toEqualTypeOf<{ weight: Floats }>();
  // @ts-expect-error no such result
  tape.pull({ boxes: 1 });
  // @ts-expect-error integers have no gradient, at any depth
  vjp(() => value, { deep: [{ whole }] });
  // @ts-expect-error a lone result is a float
  vjp(() => whole, inputs);
});

export function genericDTypesCompile<D extends FloatDType>(x: Tensor<D>): Tensor<D> {
  const tape: Vjp<{ x: Tensor<D> }, D> = vjp(({ x }) => x, { x });
  const pull: Pull<{ x: Tensor<D> }, D> = tape.pull;
  return pull(tape.value).x;
}

export function genericCallersCompile<Weights extends Record<keyof Weights, Tensor<'float32'>>>(
  weights: Weights,
) {
  const gradients: Weights = vjp(() => inputs.rois, weights).pull(inputs.rois);
  return gradients;
}
