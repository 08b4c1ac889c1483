// The problem: a second frame, made from the first by a known motion and without any operator.
import { randomNormal, randomUniform } from 'd3-random';
import { CHANNELS, type Image, type Size } from '../../demo/image.js';

/** For each pixel, the rows and then the columns to where it is in the first frame: an NHWC offset. */
export interface Field extends Size {
  readonly offsets: Float32Array;
}

/** The sensor noise of the second frame, in levels of 255. */
export const NOISE = 2;

/** A pan, a whirl and a bulge, at places that `random` picks. */
export function randomMotion({ width, height }: Size, random: () => number): Field {
  const between = (low: number, high: number): number => randomUniform.source(random)(low, high)();
  const pan = [between(-2, 2), between(-2, 2)];
  const [whirl, bulge] = [0.3, 0.72].map((share) => [height * between(0.4, 0.6), width * share]);
  const offsets = new Float32Array(2 * width * height);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const [[wy, wx], [by, bx]] = [whirl, bulge].map(([row, column]) => {
      const [y, x] = [Math.floor(pixel / width) - row, (pixel % width) - column];
      const strength = 0.16 * Math.exp(-(x * x + y * y) / (0.3 * height) ** 2);
      return [strength * y, strength * x];
    });
    offsets.set([pan[0] + wx + by, pan[1] - wy + bx], 2 * pixel);
  }
  return { width, height, offsets };
}

/** `frame` as seen through `field`, with noise. What comes from outside it is mid-grey. */
export function displace(frame: Image, { offsets }: Field, random: () => number): Image {
  const noise = randomNormal.source(random)(0, NOISE);
  const { width, height } = frame;
  const levelAt = (row: number, column: number, channel: number): number =>
    row < 0 || row >= height || column < 0 || column >= width
      ? 255 / 2
      : frame.pixels[(row * width + column) * CHANNELS + channel];
  const pixels = frame.pixels.map((_, i) => {
    const pixel = Math.floor(i / CHANNELS);
    const [y, x] = [Math.floor(pixel / width) + offsets[2 * pixel], (pixel % width) + offsets[2 * pixel + 1]];
    let level = noise();
    for (const row of [Math.floor(y), Math.floor(y) + 1]) {
      for (const column of [Math.floor(x), Math.floor(x) + 1]) {
        level += (1 - Math.abs(y - row)) * (1 - Math.abs(x - column)) * levelAt(row, column, i % CHANNELS);
      }
    }
    return level;
  });
  return { width, height, pixels };
}

/** The mean distance between two fields' offsets, in pixels. Without `other`, the mean length of one's. */
export function meanDistance({ offsets }: Field, other?: Field): number {
  const gaps = offsets.map((offset, i) => offset - (other?.offsets[i] ?? 0));
  let sum = 0;
  for (let i = 0; i < gaps.length; i += 2) sum += Math.hypot(gaps[i], gaps[i + 1]);
  return sum / (gaps.length / 2);
}
