import {
  differ,
  expectDType,
  FLOAT_DTYPES,
  formatShape,
  knownOr,
  refuseShape,
} from '@visionops/core/operator';
import {
  broadcastShapes,
  broadcastTo,
  convert,
  domainOf,
  type Formula,
  map,
  narrow,
  reshape,
  suppress,
  type View,
} from '@visionops/core/primitives';
import type { BoxFormat, NmsSettings } from './options.js';

export type Views<Name extends string> = Record<Name, View>;

/** The least and the greatest corner, from a box's first two numbers and its last two. */
const CORNERS: Readonly<Record<Exclude<BoxFormat, 'xyxy'>, (a: View, b: View) => [Formula, Formula]>> = {
  xywh: (corner, size) => [corner, ['add', corner, size]],
  cxcywh: (centre, size) => [
    ['sub', centre, ['mul', size, 0.5]],
    ['add', centre, ['mul', size, 0.5]],
  ],
  diagonal: (a, b) => [
    ['min', a, b],
    ['max', a, b],
  ],
};

function cornersOf(boxes: View, format: BoxFormat): View {
  const dtype = domainOf(boxes.dtype);
  if (format === 'xyxy') return convert(boxes, dtype);
  const axis = boxes.shape.length - 1;
  const pairs = reshape(boxes, boxes.shape.toSpliced(axis, 1, 2, 2));
  const [least, greatest] = CORNERS[format](narrow(pairs, axis, 0, 1), narrow(pairs, axis, 1, 1));
  const corners = map(['select', ['coordinate', axis], greatest, least], { shape: pairs.shape, dtype });
  return reshape(corners, boxes.shape.with(axis, 4));
}

export function lowerNms(
  { boxes, scores }: Views<'boxes' | 'scores'>,
  settings: NmsSettings,
  classes?: View,
): Views<'indices' | 'count'> {
  expectDType('boxes', boxes, FLOAT_DTYPES);
  expectDType('classes', classes, ['int64', 'int32', 'int8', 'uint8']);
  const [boxCount, corners] = boxes.shape.slice(-2);
  const [scoreCount] = scores.shape.slice(-1);
  if (
    corners === undefined ||
    scoreCount === undefined ||
    differ(corners, 4) ||
    differ(boxCount, scoreCount)
  ) {
    const shapes = `${formatShape(boxes.shape)} and ${formatShape(scores.shape)}`;
    refuseShape(`boxes and scores must be [..., K, 4] and [..., K], got ${shapes}`);
  }
  const count = knownOr(boxCount, scoreCount);
  const batch = broadcastShapes(
    [boxes.shape.slice(0, -2), scores.shape.slice(0, -1)],
    "the boxes' and scores' batches",
  );
  const { maxOutputs = count, boxFormat } = settings;
  return suppress(
    broadcastTo(cornersOf(boxes, boxFormat), [...batch, count, 4]),
    broadcastTo(scores, [...batch, count]),
    { ...settings, maxOutputs, classes },
  );
}
