import { planeStart } from '@visionops/core/operator';
import { forEachBox, type Round } from './box.js';
import type { ArgmaxOutputs, Inputs, Outputs, PoolBackwardInputs, RoiPoolParams } from './shape.js';

/** The lowest finite float32, where the search for a maximum starts in every dtype. */
const LOWEST = -3.4028234663852886e38;

function roundHalfAway(value: number): number {
  return Math.sign(value) * Math.round(Math.abs(value));
}

/** Edge `p` of `bins` equal bins between two corners, snapped to a pixel and clipped to `[0, limit]`. */
function binEdge(
  from: number,
  to: number,
  p: number,
  bins: number,
  limit: number,
  snap: Round,
  round: Round,
): number {
  const start = roundHalfAway(from);
  const size = Math.max(roundHalfAway(to) - start + 1, 1);
  const bin = round(round(size) / round(bins));
  return Math.min(Math.max(start + snap(round(round(p) * bin)), 0), limit);
}

export function poolForward(
  params: RoiPoolParams,
  inputs: Inputs,
  outputs: Outputs & Partial<ArgmaxOutputs>,
): void {
  const { x, y } = params;
  outputs.argmax?.fill(-1);
  forEachBox(params, inputs.rois, ({ index, image, left, top, right, bottom, round }) => {
    for (let bin = 0; bin < y.height * y.width; bin++) {
      const i = Math.floor(bin / y.width);
      const j = bin % y.width;
      const firstRow = binEdge(top, bottom, i, y.height, x.height, Math.floor, round);
      const endRow = binEdge(top, bottom, i + 1, y.height, x.height, Math.ceil, round);
      const firstColumn = binEdge(left, right, j, y.width, x.width, Math.floor, round);
      const endColumn = binEdge(left, right, j + 1, y.width, x.width, Math.ceil, round);
      if (firstRow >= endRow || firstColumn >= endColumn) continue;

      for (let c = 0; c < x.channels; c++) {
        const plane = planeStart(x, image, c);
        let best = LOWEST;
        let bestPixel = -1;
        for (let row = firstRow; row < endRow; row++) {
          for (let pixel = row * x.width + firstColumn; pixel < row * x.width + endColumn; pixel++) {
            const value = inputs.x[plane + pixel * x.pixelStride];
            if (value > best) {
              best = value;
              bestPixel = pixel;
            }
          }
        }
        const at = planeStart(y, index, c) + bin * y.pixelStride;
        outputs.y[at] = best;
        if (outputs.argmax) outputs.argmax[at] = bestPixel;
      }
    }
  });
}

/** The gradient of `rois` stays zero: the bins move in whole pixels. */
export function poolBackward(
  params: RoiPoolParams,
  { dy, rois, argmax }: PoolBackwardInputs,
  { x: dx }: Partial<Inputs>,
): void {
  if (!dx) return;
  const { x, y } = params;
  forEachBox(params, rois, ({ index, image }) => {
    for (let c = 0; c < x.channels; c++) {
      for (let bin = 0; bin < y.height * y.width; bin++) {
        const at = planeStart(y, index, c) + bin * y.pixelStride;
        const pixel = argmax[at];
        if (pixel >= 0 && pixel < x.height * x.width)
          dx[planeStart(x, image, c) + pixel * x.pixelStride] += dy[at];
      }
    }
  });
}
