import type { Tensor } from '@visionops/core';
import { roiAlignBackward, roiPool, roiPoolBackward, roiPoolWithArgmax } from '@visionops/roi-pooling';
import { expectTypeOf, test } from 'vitest';

declare const half: Tensor<'float16'>;
declare const rois: Tensor<'float32'>;
declare const wide: Tensor<'float64'>;
const options = { outputSize: 7, inputShape: [1, 1, 1, 1] };

test('only float16 features take boxes of another dtype', () => {
  const { y, argmax } = roiPoolWithArgmax(half, rois, { outputSize: 7 });
  const gradients = roiPoolBackward({ dy: y, rois, argmax }, { x: 'new', rois: 'new' }, options);
  expectTypeOf(gradients.x).toEqualTypeOf<typeof half>();
  expectTypeOf(gradients.rois).toEqualTypeOf<typeof rois>();
  // @ts-expect-error float64 features need float64 boxes
  roiPool(wide, rois, { outputSize: 7 });
  // @ts-expect-error not asked for
  roiPoolBackward({ dy: y, rois, argmax }, { x: 'new' }, options).rois;
});

test('a wrong option or request does not compile', () => {
  // @ts-expect-error outputSize is required
  roiPool(half, rois, {});
  // @ts-expect-error an option of roiAlign
  roiPool(half, rois, { outputSize: 7, aligned: true });
  // @ts-expect-error inputShape is required
  roiAlignBackward({ dy: half, rois }, { x: 'new' }, { outputSize: 7 });
  // @ts-expect-error roiAlign has no gradient of its boxes
  roiAlignBackward({ dy: half, rois }, { x: 'new', rois: 'new' }, options);
});
