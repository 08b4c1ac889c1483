import type { Tensor } from '@visionops/core';
import { batchedNms, nms } from '@visionops/nms';
import { expectTypeOf, test } from 'vitest';

declare const x: Tensor<'float16'>;
declare const bytes: Tensor<'uint8'>;

test('indices are int64, and options are checked', () => {
  expectTypeOf(batchedNms(x, x, bytes, { iouThreshold: 0.5 }).indices).toEqualTypeOf<Tensor<'int64'>>();
  // @ts-expect-error iouThreshold is required
  nms(x, x, { maxOutputs: 5 });
});
