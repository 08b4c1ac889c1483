import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp, { type Sharp } from 'sharp';
import { afterAll } from 'vitest';
import type { Image } from '../src/demo/image.js';

/** A folder that is removed after the calling file's tests. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'visionops-examples-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}

export function plain(width: number, height: number, background = 'rgb(200, 100, 50)'): Sharp {
  return sharp({ create: { width, height, channels: 3, background } });
}

export function paint(width: number, height: number, colour: (x: number, y: number) => number[]): Image {
  const colours = Array.from({ length: width * height }, (_, i) => colour(i % width, Math.floor(i / width)));
  return { width, height, pixels: new Uint8ClampedArray(colours.flat()) };
}

export function pixelAt({ width, pixels }: Image, x: number, y: number): number[] {
  const start = (y * width + x) * 3;
  return [...pixels.subarray(start, start + 3)];
}

export function largestDifference(a: readonly number[], b: readonly number[]): number {
  return Math.max(...a.map((value, i) => Math.abs(value - b[i])));
}

/** An uncompressed TIFF of one row of float32 samples, which sharp cannot write as they are. */
export function floatTiff(samples: number[], channels: number) {
  const data = Buffer.from(Float32Array.from(samples).buffer);
  const tags = [
    [256, samples.length / channels], // width
    [257, 1], // height
    [258, 32], // bits per sample
    [262, channels < 3 ? 1 : 2], // grey or RGB
    [273, 8], // where the samples start
    [277, channels],
    [279, data.length],
    ...(channels % 2 === 0 ? [[338, 2]] : []), // alpha
    [339, 3], // floating point
  ];
  const directory = Uint16Array.of(
    tags.length,
    ...tags.flatMap(([tag, value]) => [tag, 3, 1, 0, value, 0]),
    0,
    0,
  );
  const header = Uint16Array.of(0x4949, 42, 8 + data.length, 0);
  return Buffer.concat([Buffer.from(header.buffer), data, Buffer.from(directory.buffer)]);
}
