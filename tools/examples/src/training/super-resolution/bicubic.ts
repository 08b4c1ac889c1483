// Bicubic resizing by a factor of 2, with pixel centres aligned, as depthwise convolutions.
import { conv2d } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import type { Device } from '@visionops/core';
import { CHANNELS, type Image, withMargin } from '../../demo/image.js';
import type { Floats } from '../fit.js';
import { layout, transform } from '../images.js';

/** The two values of the cubic's parameter that are in wide use. */
export const SHARPNESS = { pillow: -0.5, pytorch: -0.75 } as const;

const TAPS = 8;
const options = { layout, stride: 2, groups: CHANNELS } as const;

/** Keys' cubic, at the distances between a small pixel and the large ones around it. */
function kernel(device: Device, a: number, gain: number): Floats {
  const taps = Array.from({ length: TAPS }, (_, i) => {
    const d = Math.abs(i - (TAPS - 1) / 2) / 2;
    return d < 1 ? (a + 2) * d ** 3 - (a + 3) * d ** 2 + 1 : a * (d ** 3 - 5 * d ** 2 + 8 * d - 4);
  });
  const plane = taps.flatMap((row) => taps.map((column) => gain * row * column));
  return device.tensor([...plane, ...plane, ...plane], [CHANNELS, 1, TAPS, TAPS]);
}

/** Half the size, antialiased: how super-resolution benchmarks make their inputs. */
export function halve(device: Device, image: Image): Promise<Image> {
  return transform(device, withMargin(image, 3), (x) =>
    conv2d(x, kernel(device, SHARPNESS.pillow, 1 / 4), options),
  );
}

/** Twice the size of x without its `margin`, which is at least 2. */
export function interpolate(x: Floats, margin: number, sharpness: number): Floats {
  using weight = kernel(x.device, sharpness, 1);
  return conv2dTranspose(x, weight, { ...options, padding: 3 + 2 * margin });
}

/** Twice the size. Past the edge, the last pixel repeats. */
export function bicubic(device: Device, image: Image, sharpness: number): Promise<Image> {
  return transform(device, withMargin(image, 2), (x) => interpolate(x, 2, sharpness));
}
