/** The images that `fromPixels` is given: their checks, and their bytes' way to the device. */
import type { Device, Tensor } from '@visionops/core';
import { refuseOption, refuseShape } from '@visionops/core/operator';
import { classOf, refuseArgument } from '../arguments.js';
import { type BrowserImage, browserImageSize, isBrowserImage, uploadBrowserImage } from './browser.js';
import { FORMAT_BY_COUNT, type PixelFormat } from './formats.js';
import type { Placement, Size } from './placement.js';
import { type Filter, reachOf } from './resize.js';

/** Rows of pixels, top first and unpadded, with a byte per channel. An `ImageData` is one. */
export interface Pixels<Data = Uint8Array | Uint8ClampedArray> {
  readonly data: Data;
  readonly width: number;
  readonly height: number;
}

/** Checked `Pixels`. */
export interface Bitmap extends Pixels {
  readonly format: PixelFormat;
}

export type Source = Bitmap | (Size & { readonly format: 'RGBA'; readonly image: BrowserImage });

/** Up to this size, joining images on the host costs less than the kernel calls for each would. */
const MOST_JOINED_BYTES = 1 << 20;

export function isBitmap(source: Source): source is Bitmap {
  return 'data' in source;
}

export function sizeOf(image: Size | BrowserImage): Size {
  if (isBrowserImage(image)) return browserImageSize(image);
  const { width, height } = Object(image) as Size;
  for (const [side, value] of Object.entries({ width, height })) {
    if (!Number.isInteger(value) || value < 1)
      refuseArgument(`an image's ${side}`, 'a positive integer', value);
  }
  return { width, height };
}

export function checkSource(image: Pixels | BrowserImage, stated: PixelFormat | undefined): Source {
  if (isBrowserImage(image)) {
    if (stated && stated !== 'RGBA') refuseOption('format', "'RGBA' for a browser's image", stated);
    return { ...sizeOf(image), format: 'RGBA', image };
  }
  if (ArrayBuffer.isView(image))
    refuseArgument('an image', '{ data, width, height }; decode a PNG or JPEG file first', image);
  const data = image?.data;
  if (!/^Uint8(Clamped)?Array$/.test(classOf(data)))
    refuseArgument("an image's data", 'a Uint8Array or Uint8ClampedArray, as in an ImageData', data);
  const { width, height } = sizeOf(image);
  const format = stated ?? FORMAT_BY_COUNT[data.length / (width * height)];
  if (format && data.length === width * height * format.length) return { data, width, height, format };
  const each = stated ? `${stated.length} (${stated})` : '1, 2, 3 or 4';
  return refuseShape(
    `data must hold ${each} bytes for each of ${width} x ${height} pixels, got ${data.length}`,
  );
}

/** The sources in their order, in runs that go to the device as one tensor. */
export function runsOf(sources: readonly Source[]): Source[][] {
  const runs: Source[][] = [];
  for (const source of sources) {
    const run = runs.at(-1) ?? [];
    const [first] = run;
    const isAlike = (['width', 'height', 'format'] as const).every((key) => first?.[key] === source[key]);
    const joins = isAlike && isBitmap(first) && isBitmap(source);
    if (joins && (run.length + 1) * source.data.length <= MOST_JOINED_BYTES) run.push(source);
    else runs.push([source]);
  }
  return runs;
}

function uploadRows(device: Device, bitmaps: readonly Bitmap[], top: number, height: number): Tensor {
  const [{ width, format }] = bitmaps;
  const rowBytes = width * format.length;
  const parts = bitmaps.map(
    ({ data }) => new Uint8Array(data.buffer, data.byteOffset + top * rowBytes, height * rowBytes),
  );
  const bytes = parts.length === 1 ? parts[0] : new Uint8Array(parts.length * height * rowBytes);
  if (parts.length > 1) for (const [n, part] of parts.entries()) bytes.set(part, n * part.length);
  return device.tensor(bytes, [parts.length, height, width, format.length]);
}

/** A run's NHWC bytes, without the rows that the result does not read, and the image's placement in those. */
export function upload(
  device: Device,
  run: readonly Source[],
  { rows, columns }: Placement,
  filter: Filter,
): { x: Tensor; placement: Placement } {
  const [first] = run;
  const { first: top, count: height } = reachOf(rows, filter);
  const { first: left, count: width } = isBitmap(first)
    ? { first: 0, count: first.width }
    : reachOf(columns, filter);
  return {
    x: isBitmap(first)
      ? uploadRows(device, run as Bitmap[], top, height)
      : uploadBrowserImage(device, first.image, { left, top, width, height }),
    placement: {
      rows: { ...rows, start: rows.start - top },
      columns: { ...columns, start: columns.start - left },
    },
  };
}
