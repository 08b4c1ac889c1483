import type { Tensor } from '@visionops/core';
import { avgPool2d, maxPool2d } from '@visionops/pooling';
import { expectTypeOf, test } from 'vitest';

declare const x: Tensor<'float16'>;
declare const bytes: Tensor<'uint8'>;

test('dtypes are kept, and options are checked', () => {
  expectTypeOf(maxPool2d(bytes, { kernelSize: 2 })).toEqualTypeOf<typeof bytes>();
  // @ts-expect-error kernelSize is required
  maxPool2d(x, { stride: 2 });
  // @ts-expect-error a mean needs a float
  avgPool2d(bytes, { kernelSize: 2 });
});
