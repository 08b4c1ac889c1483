import type { Device, Tensor } from '@visionops/core';
import { fromPixels, toPixels } from '@visionops/io';
import type { Image } from './image.js';

/** The operators see levels from 0 to 255. */
const LEVELS = { layout: 'NHWC', format: 'RGB', std: 1 / 255 } as const;

/** What a step made, and how long it took from upload to readback. */
export interface Result {
  readonly images: readonly Image[];
  readonly milliseconds: number;
}

/** Runs `operators` on `images` as one NHWC batch, cuts `margin` off every side, and frees every tensor made on the way. */
export async function runOnImages(
  device: Device,
  images: readonly Image[],
  operators: (x: Tensor<'float32'>) => Tensor<'float32'>,
  margin = 0,
): Promise<Result> {
  const start = performance.now();
  const batch = images.map(({ pixels: data, width, height }) => ({ data, width, height }));
  const y = device.scope(() => operators(fromPixels(device, batch, LEVELS)));
  const crop = { left: margin, top: margin, width: y.shape[2] - 2 * margin, height: y.shape[1] - 2 * margin };
  const results = await toPixels(y, { ...LEVELS, crop }).finally(() => y.dispose());
  const milliseconds = performance.now() - start;
  return { images: results.map(({ data: pixels, ...size }) => ({ ...size, pixels })), milliseconds };
}
