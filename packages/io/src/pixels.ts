import type { Device, FloatDType, Layout, Tensor } from '@visionops/core';
import {
  type AnyCase,
  asCaller,
  checkSize,
  expectDType,
  FLOAT_DTYPES,
  formatShape,
  type Image,
  image,
  imageOf,
  layoutOption,
  oneOf,
  optional,
  type Parser,
  parseOptions,
  planeStart,
  refuseOption,
  refuseShape,
  shapeOf,
} from '@visionops/core/operator';
import { asAsyncCaller, checkDevice, checkTensor, classOf, refuseArgument } from './arguments.js';
import { arrayOf, dtypeOption, elementCount, valuesOf, withMemory } from './elements.js';
import { type PixelFormat, packImage, unpack } from './planes.js';

/** Rows of pixels, top first and unpadded, with a byte per channel. An `ImageData` is one. */
export interface Pixels<Data = Uint8Array | Uint8ClampedArray> {
  readonly data: Data;
  readonly width: number;
  readonly height: number;
}

/** How bytes and a tensor's values correspond: `value = (byte / 255 - mean) / std`. */
export interface PixelOptions {
  /** The tensor's layout. Default `'NCHW'`. */
  readonly layout?: AnyCase<Layout> | undefined;
  /** The tensor's channels. Default `'RGB'` for `fromPixels`; `toPixels` goes by their number. */
  readonly channels?: AnyCase<PixelFormat> | undefined;
  /** The channels of the bytes. Default `'RGBA'` for `toPixels`; `fromPixels` goes by their number. */
  readonly format?: AnyCase<PixelFormat> | undefined;
  /** One number, or one for each of the tensor's channels. Default 0. */
  readonly mean?: number | readonly number[] | undefined;
  /** One positive number, or one for each of the tensor's channels. Default 1. */
  readonly std?: number | readonly number[] | undefined;
}

/** The options of `fromPixels`. */
export interface FromPixelsOptions<D extends FloatDType = FloatDType> extends PixelOptions {
  /** Default `'float32'`. */
  readonly dtype?: D | undefined;
}

const FORMAT_BY_COUNT: readonly (PixelFormat | undefined)[] = [undefined, 'L', 'LA', 'RGB', 'RGBA'];

function numbers(expected: string, floor: number): Parser<number | number[]> {
  const isValid = (item: unknown): boolean => Number.isFinite(item) && (item as number) > floor;
  return (value, name) =>
    (Array.isArray(value) ? Array.from(value) : [value]).every(isValid)
      ? (value as number | number[])
      : refuseOption(name, `${expected}, or one per channel`, value);
}

const formatOption = optional(oneOf<PixelFormat>('L', 'LA', 'RGB', 'RGBA', 'BGR', 'BGRA'));
const schema = {
  layout: layoutOption,
  channels: formatOption,
  format: formatOption,
  mean: optional(numbers('a finite number', Number.NEGATIVE_INFINITY), 0),
  std: optional(numbers('a positive number', 0), 1),
};

function perChannel(name: string, value: number | number[], channels: PixelFormat): number[] {
  if (typeof value === 'number') return Array.from(channels, () => value);
  return value.length === channels.length
    ? value
    : refuseOption(name, `a number, or one for each channel of ${channels}`, value);
}

function checkPixels(pixels: Pixels): void {
  if (!/^Uint8(Clamped)?Array$/.test(classOf(pixels?.data))) {
    const expected = 'a Uint8Array or Uint8ClampedArray, as in an ImageData';
    refuseArgument("an image's data", expected, pixels?.data);
  }
  for (const side of ['width', 'height'] as const) {
    if (!Number.isInteger(pixels[side]) || pixels[side] < 1) {
      refuseArgument(`an image's ${side}`, 'a positive integer', pixels[side]);
    }
  }
}

function formatOf({ data, width, height }: Pixels, stated: PixelFormat | undefined): PixelFormat {
  const format = stated ?? FORMAT_BY_COUNT[data.length / (width * height)];
  if (format && data.length === width * height * format.length) return format;
  const each = stated ? `${stated.length} (${stated})` : '1, 2, 3 or 4';
  return refuseShape(
    `data must hold ${each} bytes for each of ${width} x ${height} pixels, got ${data.length}`,
  );
}

function batchOf(images: readonly Pixels[], channels: PixelFormat, layout: Layout): Image {
  if (images.length === 0) refuseShape('images must hold at least one image');
  for (const pixels of images) checkPixels(pixels);
  const [{ width, height }] = images;
  const odd = images.find((other) => other.width !== width || other.height !== height);
  if (odd) refuseShape(`images must all be ${width} x ${height}, got one of ${odd.width} x ${odd.height}`);
  return image({ batch: images.length, channels: channels.length, height, width }, layout);
}

/** A 4-D tensor of one image, or of several of one size. Alpha is dropped unless `channels` has it. */
export function fromPixels<D extends FloatDType = 'float32'>(
  device: Device,
  images: Pixels | readonly Pixels[],
  options?: FromPixelsOptions<D>,
): Tensor<NoInfer<D>> {
  return asCaller('fromPixels', () => {
    checkDevice(device);
    const settings = parseOptions({ ...schema, dtype: dtypeOption }, options);
    const { channels = 'RGB', dtype = 'float32' } = settings;
    const mean = perChannel('mean', settings.mean, channels);
    const std = perChannel('std', settings.std, channels);
    const sources = [images].flat();
    const x = batchOf(sources, channels, settings.layout);
    const formats = sources.map((source) => formatOf(source, settings.format));
    const shape = shapeOf(x);
    checkSize('the tensor', shape);

    const values = withMemory(
      () => new (dtype === 'float32' ? Float32Array : Float64Array)(elementCount(shape)),
    );
    for (const [n, { data }] of sources.entries()) {
      for (let c = 0; c < x.channels; c++) {
        const plane = { array: values, start: planeStart(x, n, c), step: x.pixelStride };
        unpack(data, formats[n], channels[c], (level) => (level / 255 - mean[c]) / std[c], plane);
      }
    }
    return device.tensor(arrayOf(dtype, values), shape, dtype) as Tensor<D>;
  });
}

/**
 * The images of a 4-D tensor, as of this call; by default RGBA, ready for `new ImageData(data, width, height)`.
 * Values are clamped and rounded to the nearest byte, and NaN is 0.
 */
export function toPixels(
  tensor: Tensor<FloatDType>,
  options?: PixelOptions,
): Promise<Pixels<Uint8ClampedArray<ArrayBuffer>>[]> {
  return asAsyncCaller('toPixels', async () => {
    checkTensor('tensor', tensor);
    expectDType('tensor', tensor, FLOAT_DTYPES);
    const settings = parseOptions(schema, options);
    const x = imageOf('tensor', tensor, settings.layout);
    const { format = 'RGBA', channels = FORMAT_BY_COUNT[x.channels] } = settings;
    if (channels?.length !== x.channels) {
      const expected = channels ? `${channels.length} channels (${channels})` : '1 to 4 channels';
      refuseShape(
        `tensor must have ${expected}, got ${x.channels} in ${x.layout} ${formatShape(tensor.shape)}`,
      );
    }
    const { width, height } = x;
    if (width * height === 0) refuseShape(`an image must have a pixel, got ${width} x ${height}`);
    const mean = perChannel('mean', settings.mean, channels);
    const std = perChannel('std', settings.std, channels);

    const values = valuesOf(tensor.dtype, await tensor.read());
    return Array.from({ length: x.batch }, (_, n) => {
      const planes = mean.map((_, c) => ({
        array: values,
        start: planeStart(x, n, c),
        step: x.pixelStride,
        mean: mean[c],
        std: std[c],
      }));
      return { data: packImage(planes, channels, format, width * height), width, height };
    });
  });
}
