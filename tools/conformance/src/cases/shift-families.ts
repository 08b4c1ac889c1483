import fc from 'fast-check';
import { inLayout } from '../host.js';
import { channels, type Family, floatDTypes, layouts, range, seeds, wants } from './recipe.js';

/** A title, the runs, and the ranges of the channels and of the image's sides. */
type Row = readonly [string, number, fc.Arbitrary<number>, fc.Arbitrary<number>];

const ROWS: readonly Row[] = [
  ['small, every option', 60, range(1, 20), range(1, 5)],
  ['many channels', 12, channels(20, 260), range(1, 12)],
  ['large images', 6, range(2, 9), range(40, 90)],
];

const folds = fc.oneof(
  fc.record({ shiftRatio: fc.constantFrom(undefined, 0, 0.125, 0.29, 1 / 3, 0.5) }),
  fc.record({ foldDiv: range(2, 9) }),
);

function familiesOf([title, runs, depth, side]: Row): Family[] {
  const common = { dtype: floatDTypes, frame: fc.tuple(depth, side, side), clips: range(1, 3), seed: seeds };
  const options = fc.record({
    layout: layouts,
    segments: range(1, 8),
    order: fc.constantFrom('past-first', 'future-first'),
  });
  const shifts = fc
    .record({ ...common, options, fold: folds, want: wants(['x']) })
    .map(({ frame, clips, options, fold, ...rest }) => ({
      name: 'temporalShift' as const,
      shapes: { x: inLayout([clips * options.segments, ...frame], options.layout) },
      options: { ...options, ...fold },
      ...rest,
    }));
  const steps = fc
    .record({ ...common, layout: layouts, eighths: range(0, 8) })
    .map(({ frame, clips, layout, eighths, ...rest }) => {
      const x = [clips, ...frame];
      const cache = x.with(1, Math.floor((frame[0] * eighths) / 8));
      const shapes = { x: inLayout(x, layout), cache: inLayout(cache, layout) };
      return { name: 'temporalShiftStep' as const, shapes, options: { layout }, want: {}, ...rest };
    });
  return [
    { name: 'temporalShift', title, runs, recipes: shifts },
    { name: 'temporalShiftStep', title, runs, recipes: steps, forwardOnly: true },
  ];
}

export const SHIFT_FAMILIES: readonly Family[] = ROWS.flatMap(familiesOf);
