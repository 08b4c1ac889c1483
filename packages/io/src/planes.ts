/** The loops between interleaved bytes and a tensor's planes. */
import { withMemory } from './elements.js';

/** A pixel's channels, in order. L is grey and A is alpha. */
export type PixelFormat = 'L' | 'LA' | 'RGB' | 'RGBA' | 'BGR' | 'BGRA';

const OPAQUE = 255;

/** Where a pixel of `format` holds channel `letter`, or how that is made up. Grey stands for every colour. */
function sourceOf(format: PixelFormat, letter: string): number | 'opaque' | 'grey' {
  if (format.includes(letter)) return format.indexOf(letter);
  if (letter === 'A') return 'opaque';
  return letter === 'L' ? 'grey' : 0;
}

/** ITU-R BT.601 luma, as in Pillow and OpenCV, of a pixel whose channel `c` is `level(pixel, c)`. */
function greyOf(format: PixelFormat, level: (pixel: number, c: number) => number): (pixel: number) => number {
  const [red, green, blue] = Array.from('RGB', (colour) => format.indexOf(colour));
  return (pixel) => 0.299 * level(pixel, red) + 0.587 * level(pixel, green) + 0.114 * level(pixel, blue);
}

/** One channel of one image: every `step`th element of `array`, from `start`. */
interface Plane<Elements> {
  readonly array: Elements;
  readonly start: number;
  readonly step: number;
}

/** Fills a tensor's plane with channel `letter` of `data`. */
export function unpack(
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
export function packImage(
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
