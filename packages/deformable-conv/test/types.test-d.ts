import type { Tensor } from '@visionops/core';
import { deformableConv2d, deformableConv2dBackward } from '@visionops/deformable-conv';
import { expectTypeOf, test } from 'vitest';

declare const x: Tensor<'float16'>;
declare const wide: Tensor<'float32'>;

test('options and gradients are checked', () => {
  const gradients = deformableConv2dBackward(
    { dy: x, x, offset: x, weight: x },
    { mask: 'new' },
    { mask: x },
  );
  expectTypeOf(gradients).toEqualTypeOf<{ mask: typeof x }>();
  expectTypeOf(deformableConv2d(x, x, x)).toEqualTypeOf<typeof x>();
  // @ts-expect-error misspelt
  deformableConv2d(x, x, x, { mask: x, deformGroups: 2 });
  // @ts-expect-error a mask of another dtype
  deformableConv2d(x, x, x, { mask: wide });
  // @ts-expect-error the offset is needed
  deformableConv2dBackward({ dy: x, x, weight: x }, { x: 'new' });
});
