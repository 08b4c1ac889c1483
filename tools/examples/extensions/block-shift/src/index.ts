/** The temporal shift and its gradient for the reference backend, moving whole runs of channels at once. */
import type { Kernel } from '@visionops/core/plugin';
import type { TemporalShiftParams } from '@visionops/temporal-shift';

const ARRAYS = { float32: Float32Array, float64: Float64Array };

/** Neighbouring elements of the result that come from one place, or are zeros if there is no `source`. */
interface Block {
  readonly source: number | undefined;
  readonly target: number;
  readonly length: number;
}

function blocksOf({ x, segments, firstEnd, secondEnd, direction }: TemporalShiftParams): Block[] {
  const folds = [
    { start: 0, end: firstEnd, step: direction },
    { start: firstEnd, end: secondEnd, step: -direction },
    { start: secondEnd, end: x.channels, step: 0 },
  ];
  // A fold is one block of a frame in NCHW, and one block of each pixel in NHWC.
  const repeats = x.layout === 'NCHW' ? 1 : x.height * x.width;
  const blocks: Block[] = [];
  for (let frame = 0; frame < x.batch; frame++) {
    for (const { start, end, step } of folds) {
      const time = (frame % segments) + step;
      const inClip = time >= 0 && time < segments;
      for (let pixel = 0; pixel < repeats; pixel++) {
        const target = frame * x.batchStride + start * x.channelStride + pixel * x.pixelStride;
        const source = inClip ? target + step * x.batchStride : undefined;
        blocks.push({ source, target, length: (end - start) * x.channelStride });
      }
    }
  }
  return blocks;
}

function shiftKernel(op: string, input: string, output: string): Kernel<TemporalShiftParams, ArrayBuffer> {
  return {
    op,
    backend: 'reference',
    plan(params, specs) {
      const { dtype, shape, accumulate } = specs.outputs[output] ?? {};
      if (dtype !== 'float32' && dtype !== 'float64') return { declined: `block-shift has no ${dtype}` };
      // The other sizes of an empty tensor may be too large to loop over.
      const blocks = shape.includes(0) ? [] : blocksOf(params);
      return (inputs, outputs) => {
        const from = new ARRAYS[dtype](inputs[input]);
        const to = new ARRAYS[dtype](outputs[output]);
        for (const { source, target, length } of blocks) {
          if (source === undefined) {
            if (!accumulate) to.fill(0, target, target + length);
          } else if (accumulate) {
            for (let i = 0; i < length; i++) to[target + i] += from[source + i];
          } else {
            to.set(from.subarray(source, source + length), target);
          }
        }
      };
    },
  };
}

/** For `device.register`. They take float32 and float64, and leave float16 to the backend's own kernels. */
export const blockShiftKernels: readonly Kernel[] = [
  shiftKernel('temporalShift@1', 'x', 'y'),
  // The backward's params already have the direction reversed.
  shiftKernel('temporalShiftBackward@1', 'dy', 'x'),
];
