import { planeStart } from '../operator/image.js';
import type { ConvolutionParams } from './resolve.js';
import type { Window } from './window.js';

/** One weight, and the `count` pairs of x and y elements along a row that it joins. */
export type ProductRun = (
  weight: number,
  x: number,
  xStep: number,
  y: number,
  yStep: number,
  count: number,
) => void;

/** The first window whose tap `k` lands inside the image. */
function firstInside({ stride, dilation, before }: Window, k: number): number {
  return Math.max(0, Math.ceil((before - k * dilation) / stride));
}

/** One past the last of `count` windows whose tap `k` lands inside an image of `size`. */
function endInside({ stride, dilation, before }: Window, k: number, size: number, count: number): number {
  return Math.min(count, Math.ceil((size + before - k * dilation) / stride));
}

/**
 * Visits every product of conv2d, by element index; taps on padding are skipped. The forward pass, both
 * gradients and the transposed convolution differ only in which of the three elements takes the sum.
 */
export function forEachProduct(
  { x, y, weight, rows, columns, groups }: ConvolutionParams,
  visit: ProductRun,
): void {
  const inputs = x.channels / groups;
  const outputs = y.channels / groups;
  const xStep = columns.stride * x.pixelStride;
  for (let n = 0; n < y.batch; n++) {
    for (let o = 0; o < y.channels; o++) {
      for (let i = 0; i < inputs; i++) {
        const xPlane = planeStart(x, n, Math.floor(o / outputs) * inputs + i);
        const yPlane = planeStart(y, n, o);
        for (let ky = 0; ky < rows.kernel; ky++) {
          const endRow = endInside(rows, ky, x.height, y.height);
          for (let kx = 0; kx < columns.kernel; kx++) {
            const tap = o * weight.output + i * weight.input + ky * weight.row + kx * weight.column;
            const ox = firstInside(columns, kx);
            const count = endInside(columns, kx, x.width, y.width) - ox;
            const column = ox * columns.stride + kx * columns.dilation - columns.before;
            for (let oy = firstInside(rows, ky); oy < endRow; oy++) {
              const row = oy * rows.stride + ky * rows.dilation - rows.before;
              const xStart = xPlane + (row * x.width + column) * x.pixelStride;
              visit(tap, xStart, xStep, yPlane + (oy * y.width + ox) * y.pixelStride, y.pixelStride, count);
            }
          }
        }
      }
    }
  }
}

/** The conv2d that a transposed convolution is the adjoint of: x and y trade places. */
export function adjoint(params: ConvolutionParams): ConvolutionParams {
  const { output, input, row, column } = params.weight;
  return { ...params, x: params.y, y: params.x, weight: { output: input, input: output, row, column } };
}

/** y += x * weight: conv2d, and the transposed convolution's input gradient. */
export function gather(
  params: ConvolutionParams,
  x: Float64Array,
  weight: Float64Array,
  y: Float64Array,
): void {
  forEachProduct(params, (w, xi, xStep, yi, yStep, count) => {
    for (let k = 0; k < count; k++) y[yi + k * yStep] += x[xi + k * xStep] * weight[w];
  });
}

/** x += y * weight: the transposed convolution, and conv2d's input gradient. */
export function scatter(
  params: ConvolutionParams,
  x: Float64Array,
  weight: Float64Array,
  y: Float64Array,
): void {
  forEachProduct(params, (w, xi, xStep, yi, yStep, count) => {
    for (let k = 0; k < count; k++) x[xi + k * xStep] += y[yi + k * yStep] * weight[w];
  });
}

/** weight += x * y: the weight gradient of both. */
export function correlate(
  params: ConvolutionParams,
  x: Float64Array,
  weight: Float64Array,
  y: Float64Array,
): void {
  forEachProduct(params, (w, xi, xStep, yi, yStep, count) => {
    for (let k = 0; k < count; k++) weight[w] += x[xi + k * xStep] * y[yi + k * yStep];
  });
}
