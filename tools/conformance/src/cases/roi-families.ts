import fc from 'fast-check';
import { inLayout } from '../host.js';
import type { FunctionName } from '../operators.js';
import { both, channels, type Family, floatDTypes, layouts, range, seeds, wants } from './recipe.js';

/** A title, the runs, and the ranges of the channels, of the image's sides and of the boxes. */
type Row = readonly [string, number, ...fc.Arbitrary<number>[]];

const ROWS: readonly Row[] = [
  ['small, every option', 60, range(1, 6), range(1, 12), range(1, 8)],
  ['channel blocks', 24, channels(7, 140), range(3, 24), range(1, 12)],
  ['large images', 8, channels(1, 17), range(40, 130), range(1, 8)],
  ['many boxes', 6, channels(1, 20), range(6, 20), range(60, 200)],
];

const SAMPLING = { aligned: fc.boolean(), samplingRatio: fc.constantFrom(0, 0, -1, 1, 2, 2, 3, 5) };

function familyOf(name: FunctionName, [title, runs, depth, side, boxes]: Row): Family {
  const aligns = name === 'roiAlign';
  const options = fc.record({
    layout: layouts,
    outputSize: fc.oneof(both(range(1, 9)), fc.constantFrom(7, 7, 14)),
    spatialScale: fc.constantFrom(1, 0.5, 0.0625, 0.3, 1.7),
    ...(aligns && SAMPLING),
  });
  const want = wants(aligns ? ['x'] : ['x', 'rois']);
  const recipes = fc
    .record({
      dtype: floatDTypes,
      x: fc.tuple(range(1, 4), depth, side, side),
      boxes,
      options,
      want,
      seed: seeds,
    })
    .map(({ x, boxes, ...rest }) => ({
      name,
      shapes: { x: inLayout(x, rest.options.layout), rois: [boxes, 5] },
      ...rest,
    }));
  return { name, title, runs, recipes, forwardOnly: name === 'roiPool' };
}

export const ROI_FAMILIES: readonly Family[] = (
  ['roiPool', 'roiPoolWithArgmax', 'roiAlign'] as const
).flatMap((name) => ROWS.map((row) => familyOf(name, row)));
