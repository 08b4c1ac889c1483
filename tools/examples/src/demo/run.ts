import type { Device, Tensor } from '@visionops/core';
import { CHANNELS, type Image } from './image.js';

/** What a step made, and how long it took from upload to readback. */
export interface Result {
  readonly images: readonly Image[];
  readonly milliseconds: number;
}

/** Runs `operators` on `images` as one NHWC batch, and frees every tensor made on the way. */
export async function runOnImages(
  device: Device,
  images: readonly Image[],
  operators: (x: Tensor<'float32'>) => Tensor<'float32'>,
): Promise<Result> {
  const [first] = images;
  const batch = new Float32Array(images.length * first.pixels.length);
  for (const [i, { pixels }] of images.entries()) batch.set(pixels, i * pixels.length);

  const start = performance.now();
  const y = device.scope(() =>
    operators(device.tensor(batch, [images.length, first.height, first.width, CHANNELS])),
  );
  const values = await y.read().finally(() => y.dispose());
  const milliseconds = performance.now() - start;

  const [count, height, width] = y.shape;
  const length = height * width * CHANNELS;
  const imageAt = (i: number): Image => ({
    width,
    height,
    pixels: new Uint8ClampedArray(values.subarray(i * length, (i + 1) * length)),
  });
  return { images: Array.from({ length: count }, (_, i) => imageAt(i)), milliseconds };
}
