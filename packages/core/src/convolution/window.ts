import { refuseShape } from '../operator/specs.js';
import { OpError } from '../values/errors.js';
import { MAX_SIZE } from '../values/shape.js';
import type { ConvolutionSettings } from './options.js';

/** 0 for the height, 1 for the width. */
export type Axis = 0 | 1;

/** One axis of a sliding window: tap `k` of window `i` lies at `i * stride + k * dilation - before`. */
export interface Window {
  readonly kernel: number;
  readonly stride: number;
  readonly dilation: number;
  readonly before: number;
  readonly after: number;
}

/** The options that place a window. */
export type WindowSettings = Pick<ConvolutionSettings, 'stride' | 'dilation' | 'padding'>;

/** How messages name each axis. */
export const AXIS_NAMES: readonly [string, string] = ['height', 'width'];

/** The distance that a window covers, from its first tap to its last. */
export function spanOf({ kernel, dilation }: Pick<Window, 'kernel' | 'dilation'>): number {
  return dilation * (kernel - 1) + 1;
}

/** The window that slides over `size` pixels. Only the `'same'` rules depend on that size. */
export function windowOver(size: number, kernel: number, axis: Axis, settings: WindowSettings): Window {
  const { padding } = settings;
  const stride = settings.stride[axis];
  const dilation = settings.dilation[axis];
  const span = spanOf({ kernel, dilation });
  if (span > MAX_SIZE) {
    throw new OpError('TOO_LARGE', `the dilated kernel's ${AXIS_NAMES[axis]} is ${span}, past ${MAX_SIZE}`);
  }
  if (typeof padding !== 'string') {
    return { kernel, stride, dilation, before: padding[axis][0], after: padding[axis][1] };
  }
  const total = Math.max(0, (Math.ceil(size / stride) - 1) * stride + span - size);
  const before = padding === 'same' ? Math.floor(total / 2) : Math.ceil(total / 2);
  return { kernel, stride, dilation, before, after: total - before };
}

/**
 * A window over `size` pixels, and the number of places that it takes. With `ceilMode` the last may overhang the
 * padding, but none starts after the pixels.
 */
export function slide(
  size: number,
  kernel: number,
  axis: Axis,
  settings: WindowSettings,
  ceilMode = false,
): [Window, number] {
  const window = windowOver(size, kernel, axis, settings);
  const padded = size + window.before + window.after;
  const steps = (padded - spanOf(window)) / window.stride;
  let places = Math.floor(steps) + 1;
  if (typeof settings.padding === 'string') places = Math.ceil(size / window.stride);
  else if (ceilMode)
    places = Math.min(Math.ceil(steps) + 1, Math.ceil((window.before + size) / window.stride));
  if (places < 1) {
    const name = AXIS_NAMES[axis];
    refuseShape(`x's padded ${name} must be at least the kernel's span of ${spanOf(window)}, got ${padded}`);
  }
  return [window, places];
}
