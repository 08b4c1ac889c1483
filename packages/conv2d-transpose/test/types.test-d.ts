import { conv2dTranspose, conv2dTransposeBackward } from '@visionops/conv2d-transpose';
import type { Tensor } from '@visionops/core';
import { expectTypeOf, test } from 'vitest';

declare const x: Tensor<'float64'>;

test('options and gradients are checked', () => {
  expectTypeOf(conv2dTranspose(x, x)).toEqualTypeOf<typeof x>();
  expectTypeOf(conv2dTransposeBackward({ dy: x, x, weight: x }, { bias: 'new' })).toEqualTypeOf<{
    bias: typeof x;
  }>();
  // @ts-expect-error misspelt
  conv2dTranspose(x, x, { stride: 2, output_padding: 1 });
  // @ts-expect-error no such gradient
  conv2dTransposeBackward({ dy: x, x, weight: x }, { x: 'new', offset: 'new' });
});
