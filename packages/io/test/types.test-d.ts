import { conv2d } from '@visionops/conv2d';
import type { Device, Tensor } from '@visionops/core';
import { foldBatchNorm, fromOnnx, fromPixels, loadNpy, loadSafetensors, toOnnx } from '@visionops/io';
import * as ort from 'onnxruntime-common';
import { expectTypeOf, test } from 'vitest';

declare const device: Device;
declare const bytes: Buffer;
declare const x: Tensor<'float32'>;

test('a dtype is known only when it is asked for', () => {
  expectTypeOf(loadNpy(device, bytes)).toEqualTypeOf<Tensor>();
  expectTypeOf(loadNpy(device, bytes, { dtype: 'float16' })).toEqualTypeOf<Tensor<'float16'>>();
  expectTypeOf(fromPixels(device, { data: bytes, width: 1, height: 1 })).toEqualTypeOf<typeof x>();
  const weights = loadSafetensors(device, bytes, { dtype: 'float32' });
  expectTypeOf(conv2d(x, weights.weight, { bias: weights.bias })).toEqualTypeOf<typeof x>();
  // @ts-expect-error the file decides
  const _: typeof x = loadNpy(device, bytes);
  // @ts-expect-error only floats are converted to
  loadNpy(device, bytes, { dtype: 'int32' });
});

test('a list of names gives the keys', () => {
  expectTypeOf(loadSafetensors(device, bytes, { only: ['a', 'b'] })).toEqualTypeOf<
    Record<'a' | 'b', Tensor>
  >();
  expectTypeOf(loadSafetensors(device, bytes, { only: (name) => name < 'b' })).toEqualTypeOf<
    Record<string, Tensor>
  >();
});

test("onnxruntime's types fit both ways", async () => {
  const theirs = new ort.Tensor(...(await toOnnx(x)));
  expectTypeOf(theirs.data).toEqualTypeOf<Float32Array>();
  expectTypeOf(fromOnnx(device, theirs as ort.Tensor, { dtype: 'float32' })).toEqualTypeOf<typeof x>();
});

test("folding keeps the weight's dtype, and needs epsilon", async () => {
  const batchNorm = { mean: x, variance: x, gamma: null, beta: x };
  expectTypeOf((await foldBatchNorm(x, batchNorm, { epsilon: 1e-5 })).bias).toEqualTypeOf<typeof x>();
  // @ts-expect-error no epsilon
  await foldBatchNorm(x, batchNorm, {});
});
