/** A resize is the `window` primitive, with a filter's taps round each position. */
import { expectDType, FLOAT_DTYPES, imageOf, refuseOption } from '@visionops/core/operator';
import {
  broadcastTo,
  convert,
  gather,
  map,
  reshape,
  type View,
  type WindowOptions,
  type Windows,
  window,
} from '@visionops/core/primitives';
import { expectHeldBy } from '@visionops/core/recording';
import { POSITIONS, type Scaling, scalingsOf } from './coordinates.js';
import type { CoordinateMode, NearestMode, ResizeSettings } from './options.js';

type Taps = ReturnType<Windows['at']>;

/** The taps of the pixel at a position. */
type Filter = (position: number, scaling: Scaling) => Taps;

const ROUNDINGS: Readonly<Record<NearestMode, (position: number) => number>> = {
  floor: Math.floor,
  ceil: Math.ceil,
  'round-prefer-floor': (position) => -Math.round(-position),
  'round-prefer-ceil': Math.round,
};

function clampTo(length: number, pixel: number): number {
  return Math.min(Math.max(pixel, 0), length - 1);
}

function nearestFilter({ mode, nearestMode, antialias }: ResizeSettings): Filter {
  if (antialias) refuseOption('mode', "'bilinear' or 'bicubic' with antialias", mode);
  const round = ROUNDINGS[nearestMode ?? (mode === 'nearest' ? 'floor' : 'round-prefer-ceil')];
  return (position, { length }) => ({ first: clampTo(length, round(position)), count: 1 });
}

function smoothFilter(settings: ResizeSettings): Filter {
  const {
    mode,
    antialias,
    excludeOutside = antialias,
    cubicCoefficient: a = antialias ? -0.5 : -0.75,
  } = settings;
  const triangle = (d: number): number => 1 - d;
  const cubic = (d: number): number =>
    d < 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : a * (d - 1) * (d - 2) ** 2;
  const [radius, weightAt] = mode === 'bilinear' ? [1, triangle] : [2, cubic];
  return (position, { length, from, to }) => {
    const stretch = antialias ? Math.max(1, from / to) : 1;
    const low = Math.floor(position - radius * stretch) + 1;
    const high = Math.ceil(position + radius * stretch) - 1;
    const first = clampTo(length, low);
    const weights = new Float64Array(clampTo(length, high) - first + 1);
    for (let pixel = low; pixel <= high; pixel++) {
      const read = clampTo(length, pixel);
      if (read === pixel || !excludeOutside)
        weights[read - first] += weightAt(Math.abs(pixel - position) / stretch);
    }
    const total = weights.reduce((sum, weight) => sum + weight) || 1;
    return { first, count: weights.length, weight: (tap) => weights[tap] / total };
  };
}

function coordinateModeOf({ mode, alignCorners, coordinateMode, roi }: ResizeSettings): CoordinateMode {
  const usual = mode === 'nearest' ? 'asymmetric' : 'half-pixel';
  const chosen = coordinateMode ?? (alignCorners ? 'align-corners' : usual);
  if (alignCorners && chosen !== 'align-corners')
    refuseOption('coordinateMode', 'absent with alignCorners', chosen);
  if (roi && chosen !== 'tf-crop-and-resize')
    refuseOption('coordinateMode', "'tf-crop-and-resize' with roi", coordinateMode);
  return chosen;
}

function geometryOf(x: View, filter: Filter, settings: ResizeSettings): Omit<WindowOptions, 'combine'> {
  const { layout, roi = [0, 0, 1, 1] } = settings;
  const { height, width } = imageOf('x', x, layout);
  const positionOf = POSITIONS[coordinateModeOf(settings)];
  const [rows, columns] = scalingsOf([height, width], settings).map(
    (scaling, axis): Windows => ({
      size: scaling.size,
      at(pixel) {
        const position = positionOf(pixel, scaling, roi[axis], roi[axis + 2]);
        const isInside = position >= 0 && position <= scaling.length - 1;
        return isInside || !settings.roi ? filter(position, scaling) : { first: 0, count: 0 };
      },
    }),
  );
  return { axis: layout.indexOf('H'), rows, columns };
}

export function lowerResize({ x }: { x: View }, settings: ResizeSettings): { y: View } {
  const isNearest = settings.mode.startsWith('nearest');
  const geometry = geometryOf(x, isNearest ? nearestFilter(settings) : smoothFilter(settings), settings);
  const { axis, rows, columns } = geometry;
  const plane = [1, 1].toSpliced(axis, 0, x.shape[axis], x.shape[axis + 1]);
  /** The first pixel of x that each pixel of the result reads, or -1. */
  const sources = window(broadcastTo(map(0), plane), { ...geometry, combine: 'argmax' });
  const flat = (image: View): View =>
    reshape(image, image.shape.toSpliced(axis, 2, image.shape[axis] * image.shape[axis + 1]));

  let y: View;
  if (x.dtype.startsWith('float')) y = window(x, { ...geometry, combine: 'sum' });
  else if (isNearest)
    y = reshape(gather(flat(x), axis, flat(sources)), x.shape.toSpliced(axis, 2, rows.size, columns.size));
  else {
    expectDType('x', x, [...FLOAT_DTYPES, 'uint8', 'int8']);
    y = map(['round', window(convert(x, 'float32'), { ...geometry, combine: 'sum' })], { dtype: x.dtype });
  }
  if (!settings.roi) return { y };
  expectHeldBy('extrapolationValue', settings.extrapolationValue, x.dtype);
  return { y: map(['select', ['lt', sources, 0], settings.extrapolationValue, y], { dtype: x.dtype }) };
}
