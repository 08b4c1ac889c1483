import type { Tensor } from '@visionops/core';
import { add, cast, clamp, gt, relu, where } from '@visionops/elementwise';
import { expectTypeOf, test } from 'vitest';

declare const x: Tensor<'float16'>;
declare const counts: Tensor<'int32'>;

test('dtypes flow, and do not mix', () => {
  expectTypeOf(relu(add(1, x))).toEqualTypeOf<typeof x>();
  expectTypeOf(where(gt(x, 0), counts, 0)).toEqualTypeOf<typeof counts>();
  expectTypeOf(where(gt(x, 0), 1, 0)).toEqualTypeOf<Tensor<'float32'>>();
  expectTypeOf(cast(x, { dtype: 'int32' })).toEqualTypeOf<typeof counts>();
  // @ts-expect-error nothing is promoted
  add(x, counts);
  // @ts-expect-error nor is a bound
  clamp(x, { min: counts });
});
