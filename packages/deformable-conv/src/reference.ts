import { applyEpilogue, reverseEpilogue } from '@visionops/core/convolution';
import { planeStart } from '@visionops/core/operator';
import { Sample } from './sample.js';
import type { BackwardInputs, BackwardOutputs, DeformableConv2dParams, Inputs, Outputs } from './shape.js';

/** One tap of one output pixel, on one input channel. The numbers are element indices. */
interface Tap {
  readonly sample: Sample;
  /** The channel's plane in x. */
  plane: number;
  /** The row offset; the column offset is one channel further. */
  offset: number;
  mask: number;
  /** The weight, and the element of y, for the first output channel of the channel's group. */
  weight: number;
  y: number;
}

function forEachTap(params: DeformableConv2dParams, offsets: Float64Array, visit: (tap: Tap) => void): void {
  const { x, y, offset, mask, weight, rows, columns, groups, deformableGroups } = params;
  // The other sizes of an empty tensor can be huge.
  if (x.height * x.width * y.channels === 0) return;
  const taps = rows.kernel * columns.kernel;
  const inputs = x.channels / groups;
  const outputs = y.channels / groups;
  const tap: Tap = { sample: new Sample(x), plane: 0, offset: 0, mask: 0, weight: 0, y: 0 };
  for (let n = 0; n < y.batch; n++) {
    for (let c = 0; c < x.channels; c++) {
      const firstOutput = Math.floor(c / inputs) * outputs;
      const firstField = Math.floor(c / (x.channels / deformableGroups)) * taps;
      tap.plane = planeStart(x, n, c);
      for (let k = 0; k < taps; k++) {
        const ky = Math.floor(k / columns.kernel);
        const kx = k % columns.kernel;
        tap.weight =
          firstOutput * weight.output + (c % inputs) * weight.input + ky * weight.row + kx * weight.column;
        for (let pixel = 0; pixel < y.height * y.width; pixel++) {
          tap.offset = planeStart(offset, n, 2 * (firstField + k)) + pixel * offset.pixelStride;
          tap.mask = planeStart(mask, n, firstField + k) + pixel * mask.pixelStride;
          tap.y = planeStart(y, n, firstOutput) + pixel * y.pixelStride;
          const row = Math.floor(pixel / y.width) * rows.stride + ky * rows.dilation - rows.before;
          const column = (pixel % y.width) * columns.stride + kx * columns.dilation - columns.before;
          tap.sample.moveTo(row, column, offsets[tap.offset], offsets[tap.offset + offset.channelStride]);
          visit(tap);
        }
      }
    }
  }
}

export function forward(params: DeformableConv2dParams, inputs: Inputs, { y }: Outputs): void {
  const { x, offset, weight, mask } = inputs;
  const outputs = params.y.channels / params.groups;
  const [yStep, weightStep] = [params.y.channelStride, params.weight.output];
  forEachTap(params, offset, (tap) => {
    const value = tap.sample.value(x, tap.plane) * (mask ? mask[tap.mask] : 1);
    for (let o = 0; o < outputs; o++) y[tap.y + o * yStep] += value * weight[tap.weight + o * weightStep];
  });
  applyEpilogue(params, inputs, y);
}

export function backward(
  params: DeformableConv2dParams,
  inputs: BackwardInputs,
  gradients: Partial<BackwardOutputs>,
): void {
  const { x, offset, weight, mask } = inputs;
  const { x: dx, offset: doffset, weight: dweight, mask: dmask } = gradients;
  const dsum = reverseEpilogue(params, inputs, gradients);
  const outputs = params.y.channels / params.groups;
  const [yStep, weightStep] = [params.y.channelStride, params.weight.output];
  forEachTap(params, offset, (tap) => {
    const { sample, plane } = tap;
    const factor = mask ? mask[tap.mask] : 1;
    const value = sample.value(x, plane);
    let dproduct = 0;
    for (let o = 0; o < outputs; o++) {
      dproduct += dsum[tap.y + o * yStep] * weight[tap.weight + o * weightStep];
      if (dweight) dweight[tap.weight + o * weightStep] += dsum[tap.y + o * yStep] * value * factor;
    }
    if (!sample.inside) return;
    if (dx) sample.spread(dx, plane, dproduct * factor);
    if (dmask) dmask[tap.mask] += dproduct * value;
    if (doffset) {
      doffset[tap.offset] += dproduct * factor * sample.rowSlope(x, plane);
      doffset[tap.offset + params.offset.channelStride] += dproduct * factor * sample.columnSlope(x, plane);
    }
  });
}
