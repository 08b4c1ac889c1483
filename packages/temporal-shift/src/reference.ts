import { planeStart } from '@visionops/core/operator';
import type { TemporalShiftParams, TemporalShiftStepParams, Tensors } from './shape.js';

function shift(
  { x, segments, firstEnd, secondEnd, direction }: TemporalShiftParams,
  from: Float64Array,
  to: Float64Array,
): void {
  for (let frame = 0; frame < x.batch; frame++) {
    for (let c = 0; c < x.channels; c++) {
      const step = c < firstEnd ? direction : c < secondEnd ? -direction : 0;
      const time = (frame % segments) + step;
      if (time < 0 || time >= segments) continue;
      const source = planeStart(x, frame + step, c);
      const target = planeStart(x, frame, c);
      for (let pixel = 0; pixel < x.height * x.width; pixel++) {
        to[target + pixel * x.pixelStride] = from[source + pixel * x.pixelStride];
      }
    }
  }
}

export function forward(params: TemporalShiftParams, { x }: Tensors<'x'>, { y }: Tensors<'y'>): void {
  shift(params, x, y);
}

export function backward(params: TemporalShiftParams, { dy }: Tensors<'dy'>, { x: dx }: Tensors<'x'>): void {
  shift(params, dy, dx);
}

export function step(
  { x, cache }: TemporalShiftStepParams,
  inputs: Tensors<'x' | 'cache'>,
  outputs: Tensors<'y' | 'cache'>,
): void {
  outputs.y.set(inputs.x);
  for (let n = 0; n < x.batch; n++) {
    for (let c = 0; c < cache.channels; c++) {
      for (let pixel = 0; pixel < x.height * x.width; pixel++) {
        const inFrame = planeStart(x, n, c) + pixel * x.pixelStride;
        const inCache = planeStart(cache, n, c) + pixel * cache.pixelStride;
        outputs.y[inFrame] = inputs.cache[inCache];
        outputs.cache[inCache] = inputs.x[inFrame];
      }
    }
  }
}
