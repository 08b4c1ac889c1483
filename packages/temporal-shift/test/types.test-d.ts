import type { Tensor } from '@visionops/core';
import { temporalShift, temporalShiftBackward, temporalShiftStep } from '@visionops/temporal-shift';
import { expectTypeOf, test } from 'vitest';

declare const x: Tensor<'float32'>;

test('options and gradients are checked', () => {
  expectTypeOf(temporalShiftStep(x, x)).toEqualTypeOf<{ y: typeof x; cache: typeof x }>();
  // @ts-expect-error segments is required
  temporalShift(x, { shiftRatio: 0.25 });
  // @ts-expect-error misspelt
  temporalShift(x, { segments: 8, shift_ratio: 0.25 });
  // @ts-expect-error not asked for
  temporalShiftBackward({ dy: x }, {}, { segments: 8 }).x;
});
