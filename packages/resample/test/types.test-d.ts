import type { Tensor } from '@visionops/core';
import { gridSample, resize } from '@visionops/resample';
import { expectTypeOf, test } from 'vitest';

declare const x: Tensor<'float16'>;
declare const bytes: Tensor<'uint8'>;

test('dtypes are kept, and options are checked', () => {
  expectTypeOf(resize(bytes, { size: [2, 3] })).toEqualTypeOf<typeof bytes>();
  // @ts-expect-error no such mode
  resize(x, { size: 2, mode: 'linear' });
  // @ts-expect-error a grid is a float
  gridSample(x, bytes);
});
