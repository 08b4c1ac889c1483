/** Chooses the sizes that a model leaves free. */
import type { DType } from '@visionops/core';
import type { ValueSpec } from '@visionops/onnx';
import type { Size } from '../demo/image.js';

export const DEFAULT_SIZE: Size = { height: 224, width: 224 };
export const LARGEST_PHOTO: Size = { width: 640, height: 640 };
/** Most networks halve an image five times. */
const SIZE_MULTIPLE = 32;

/** The most channels that a picture has. */
const MOST_CHANNELS = 4;

export interface ImageAxes {
  readonly channels: number;
  readonly height: number;
  readonly width: number;
}

export function formatSpec({ dtype, shape, anyShape }: ValueSpec): string {
  return `${dtype} ${anyShape ? 'of any shape' : `[${shape.map((size) => size ?? '?').join(', ')}]`}`;
}

/** A size for `photo` that most networks take. */
export function sizeNear({ width, height }: Size): Size {
  const scale = Math.min(1, LARGEST_PHOTO.width / width, LARGEST_PHOTO.height / height);
  const round = (side: number): number =>
    SIZE_MULTIPLE * Math.max(1, Math.round((side * scale) / SIZE_MULTIPLE));
  return { width: round(width), height: round(height) };
}

/** The value of `--size`. */
export function parseSize(given: string): Size {
  const [, height, width] = /^([1-9]\d{0,3})x([1-9]\d{0,3})$/.exec(given) ?? [];
  if (height) return { height: Number(height), width: Number(width) };
  throw new Error(`--size must be a height and a width from 1 to 9999, such as 480x640, got '${given}'`);
}

/** Where an image's axes would be in `shape`. Channels come first, unless only the last axis could hold them. */
export function imageAxes(shape: ValueSpec['shape']): ImageAxes | undefined {
  const last = shape.length - 1;
  if (last < 2) return undefined;
  const holdsChannels = (axis: number): boolean => (shape[axis] ?? Infinity) <= MOST_CHANNELS;
  if (holdsChannels(last) && !holdsChannels(last - 2))
    return { height: last - 2, width: last - 1, channels: last };
  return { channels: last - 2, height: last - 1, width: last };
}

/** Floats and bytes may hold an image. Other integers are more often indices or flags. */
export function holdsLevels(dtype: DType): boolean {
  return dtype.endsWith('int8') || dtype.startsWith('float');
}

/** The channels of the photo that an input takes: 1, 3 or 4, or 0 if it is no image. */
export function photoChannels(dtype: DType, shape: readonly number[]): number {
  const axes = imageAxes(shape);
  const channels = axes && holdsLevels(dtype) ? shape[axes.channels] : 0;
  return [1, 3, MOST_CHANNELS].includes(channels) ? channels : 0;
}

/** A free height and width are `size`, free channels are 3, and any other free size, such as a batch, is 1. */
export function shapeFor(spec: ValueSpec, { height, width }: Size): number[] {
  if (spec.anyShape) return [1, 3, height, width];
  const axes = imageAxes(spec.shape);
  const chosen: Record<number, number> = axes ? { [axes.height]: height, [axes.width]: width } : {};
  // The first of three axes is more often a batch.
  if (axes && axes.channels > 0) chosen[axes.channels] = 3;
  return spec.shape.map((size, axis) => size ?? chosen[axis] ?? 1);
}
