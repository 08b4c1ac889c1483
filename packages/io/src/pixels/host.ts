/** The conversions in plain loops, for the reference backend and for one that has no primitives. They do not resize. */
import type { Device, FloatDType, Tensor } from '@visionops/core';
import { elementCount, type Image, image, planeStart, shapeOf } from '@visionops/core/operator';
import { arrayOf, valuesOf, withMemory } from '../elements.js';
import { LUMA, OPAQUE, type PixelFormat, sourceOf } from './formats.js';
import type { Conversion } from './lower.js';
import type { ChannelConstants, PixelSettings } from './options.js';
import { type Placement, placementOf } from './placement.js';
import type { Bitmap } from './sources.js';

/** The grey of a pixel whose channel `c` is `level(pixel, c)`. */
function greyOf(format: PixelFormat, level: (pixel: number, c: number) => number): (pixel: number) => number {
  const [red, green, blue] = Array.from('RGB', (colour) => format.indexOf(colour));
  return (pixel) => LUMA.R * level(pixel, red) + LUMA.G * level(pixel, green) + LUMA.B * level(pixel, blue);
}

/** One channel of one image: every `step`th element of `array`, from `start`. */
interface Plane<Elements> {
  readonly array: Elements;
  readonly start: number;
  readonly step: number;
}

/** Fills a tensor's plane with channel `letter` of `data`. */
function unpack(
  data: Uint8Array | Uint8ClampedArray,
  format: PixelFormat,
  letter: string,
  normalize: (level: number) => number,
  { array, start, step }: Plane<Float32Array | Float64Array>,
): void {
  const width = format.length;
  const count = data.length / width;
  const source = sourceOf(format, letter);
  if (typeof source === 'number') {
    const table = new Float64Array(256).map((_, level) => normalize(level));
    for (let i = 0; i < count; i++) array[start + i * step] = table[data[source + i * width]];
  } else {
    const levelAt = source === 'grey' ? greyOf(format, (i, c) => data[c + i * width]) : () => OPAQUE;
    for (let i = 0; i < count; i++) array[start + i * step] = normalize(levelAt(i));
  }
}

/** A tensor's plane, and the way back from its values to bytes. */
interface NormalizedPlane extends Plane<ArrayLike<number>> {
  readonly mean: number;
  readonly std: number;
}

/** Writes a plane into every `width`th byte. The array itself clamps, rounds and makes NaN 0. */
function pack(plane: NormalizedPlane, data: Uint8ClampedArray, first: number, width: number): void {
  const { array, start, step, mean, std } = plane;
  for (let from = start, to = first; to < data.length; from += step, to += width) {
    data[to] = (array[from] * std + mean) * 255;
  }
}

/** The `count` pixels of an image's planes, in `format`. */
function packImage(
  planes: readonly NormalizedPlane[],
  channels: PixelFormat,
  format: PixelFormat,
  count: number,
): Uint8ClampedArray<ArrayBuffer> {
  const width = format.length;
  const data = withMemory(() => new Uint8ClampedArray(count * width)).fill(OPAQUE);
  for (const [c, letter] of [...format].entries()) {
    const source = sourceOf(channels, letter);
    if (typeof source === 'number') pack(planes[source], data, c, width);
    if (source === 'grey') {
      const colours = packImage(planes, channels, 'RGB', count);
      const greyAt = greyOf('RGB', (i, colour) => colours[colour + i * 3]);
      for (let i = 0; i < count; i++) data[c + i * width] = greyAt(i);
    }
  }
  return data;
}

/** The bytes of the pixels that a placement shows, which must not be resampled. */
function cropped<Data extends Uint8Array | Uint8ClampedArray>(
  data: Data,
  width: number,
  format: PixelFormat,
  { rows, columns }: Placement,
): Data | Uint8ClampedArray<ArrayBuffer> {
  const rowBytes = columns.size * format.length;
  if (data.length === rows.size * rowBytes) return data;
  const part = withMemory(() => new Uint8ClampedArray(rows.size * rowBytes));
  for (let row = 0; row < rows.size; row++) {
    const first = ((rows.start - rows.offset + row) * width + columns.start - columns.offset) * format.length;
    part.set(data.subarray(first, first + rowBytes), row * rowBytes);
  }
  return part;
}

export function unpackOnHost(
  device: Device,
  bitmaps: readonly Bitmap[],
  settings: PixelSettings & { readonly channels: PixelFormat; readonly dtype: FloatDType },
  { mean, std }: ChannelConstants,
): Tensor {
  const { channels, dtype, layout } = settings;
  const { rows, columns } = placementOf(bitmaps[0], settings);
  const x = image(
    { batch: bitmaps.length, channels: channels.length, height: rows.size, width: columns.size },
    layout,
  );
  const shape = shapeOf(x);
  const values = withMemory(
    () => new (dtype === 'float32' ? Float32Array : Float64Array)(elementCount(shape)),
  );
  for (const [n, bitmap] of bitmaps.entries()) {
    const { width, format } = bitmap;
    const data = cropped(bitmap.data, width, format, placementOf(bitmap, settings));
    for (let c = 0; c < x.channels; c++) {
      const plane = { array: values, start: planeStart(x, n, c), step: x.pixelStride };
      unpack(data, format, channels[c], (level) => (level / 255 - mean[c]) / std[c], plane);
    }
  }
  return device.tensor(arrayOf(dtype, values), shape, dtype);
}

/** Each image's bytes. */
export async function packOnHost(
  tensor: Tensor<FloatDType>,
  x: Image,
  { channels, format, placement }: Conversion,
  { mean, std }: ChannelConstants,
): Promise<Uint8ClampedArray<ArrayBuffer>[]> {
  const values = valuesOf(tensor.dtype, await tensor.read());
  return Array.from({ length: x.batch }, (_, n) => {
    const planes = mean.map((_, c) => ({
      array: values,
      start: planeStart(x, n, c),
      step: x.pixelStride,
      mean: mean[c],
      std: std[c],
    }));
    return cropped(packImage(planes, channels, format, x.width * x.height), x.width, format, placement);
  });
}
