import type { Device, Tensor } from '@visionops/core';
import { expectTypeOf, test } from 'vitest';

declare const device: Device;

test('the dtype flows from the data to the read', () => {
  expectTypeOf(device.tensor([1], [1]).read()).resolves.toEqualTypeOf<Float32Array>();
  expectTypeOf(device.tensor(new Float64Array(1), [1]).read()).resolves.toEqualTypeOf<Float64Array>();
  expectTypeOf(device.tensor([1], [1], 'float16').read()).resolves.toEqualTypeOf<Uint16Array>();
  expectTypeOf(device.zeros([1], 'int64').reshape([]).read()).resolves.toEqualTypeOf<BigInt64Array>();
  expectTypeOf(device.scope(() => ({ y: device.zeros([1]) }))).toEqualTypeOf<{ y: Tensor<'float32'> }>();
});

test('data of another dtype does not compile', () => {
  // @ts-expect-error float16 bits need their dtype
  device.tensor(new Uint16Array(1), [1]);
  // @ts-expect-error nothing is reinterpreted
  device.tensor(new Float32Array(1), [1], 'int32');
  // @ts-expect-error nothing is converted
  device.zeros([1]).write(new Float64Array(1));
  // @ts-expect-error zeros are float32 unless the call says otherwise
  const wide: Tensor<'float64'> = device.zeros([1]);
  wide.dispose();
});
