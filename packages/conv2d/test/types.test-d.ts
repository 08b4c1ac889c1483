import { type Conv2dOptions, conv2d, conv2dBackward, conv2dOp } from '@visionops/conv2d';
import { inferShape, type Spec, type Tensor } from '@visionops/core';
import { expectTypeOf, test } from 'vitest';

declare const x: Tensor<'float32'>;
declare const wide: Tensor<'float64'>;
declare const bytes: Tensor<'int8'>;
const saved = { dy: x, x, weight: x };

test('the dtype flows through, and is never promoted', () => {
  expectTypeOf(conv2d(x, x).read()).resolves.toEqualTypeOf<Float32Array>();
  expectTypeOf(conv2d(bytes, bytes)).toEqualTypeOf<Tensor<'int32'>>();
  // @ts-expect-error mixed dtypes
  conv2d(x, wide);
  // @ts-expect-error the bias has the result's dtype
  conv2d(bytes, bytes, { bias: bytes });
  // @ts-expect-error integers have no gradient
  conv2dBackward({ dy: bytes, x: bytes, weight: bytes }, { x: 'new' });
});

test('options may stand in a variable, with or without their type', () => {
  const hoisted = { stride: [2, 1], activation: { clamp: [0, 6] } };
  const plain: Conv2dOptions = { bias: x, activation: 'relu6' };
  expectTypeOf(conv2d(x, x, hoisted)).toEqualTypeOf<Tensor<'float32'>>();
  expectTypeOf(conv2d(x, x, plain)).toEqualTypeOf<Tensor<'float32'>>();
  expectTypeOf(conv2dBackward(saved, { x: 'new' }, plain).x).toEqualTypeOf<Tensor<'float32'>>();
  // @ts-expect-error a slope of another dtype
  conv2d(x, x, { activation: { prelu: wide } });
});

test('a wrong option does not compile', () => {
  expectTypeOf(inferShape(conv2dOp, { x, weight: x }, { weightLayout: 'HWIO' }).y).toEqualTypeOf<Spec>();
  // @ts-expect-error misspelt
  conv2d(x, x, { stride: 1, paddding: 1 });
  // @ts-expect-error misspelt
  inferShape(conv2dOp, { x, weight: x }, { stride: 1, paddding: 1 });
  // @ts-expect-error four pads need their names
  conv2d(x, x, { padding: [1, 1, 1, 1] });
  // @ts-expect-error a letter is repeated
  conv2d(x, x, { weightLayout: 'OIHH' });
});

test('the result has the gradients that were asked for, and no others', () => {
  const gradients = conv2dBackward(saved, { x: 'new', weight: { add: x } });
  expectTypeOf(gradients).toEqualTypeOf<{ x: Tensor<'float32'>; weight: Tensor<'float32'> }>();
  // @ts-expect-error not asked for
  gradients.bias;
  const perhaps = conv2dBackward(saved, { x: x.shape.length ? 'new' : undefined });
  expectTypeOf(perhaps.x).toEqualTypeOf<Tensor<'float32'> | undefined>();
});

test('a wrong request does not compile', () => {
  // @ts-expect-error no such gradient
  conv2dBackward(saved, { x: 'new', mask: 'new' });
  // @ts-expect-error a target of another dtype
  conv2dBackward(saved, { x: { add: wide } });
  // @ts-expect-error one or the other
  conv2dBackward(saved, { x: { add: x, write: x } });
});
