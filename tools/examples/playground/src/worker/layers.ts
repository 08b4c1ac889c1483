// The benchmark's layers: one for each operator, in float32 and NCHW, on a square feature map.
import { conv2d } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import type { Device, Tensor } from '@visionops/core';
import { deformableConv2d } from '@visionops/deformable-conv';
import { roiAlign, roiPool } from '@visionops/roi-pooling';
import { temporalShift } from '@visionops/temporal-shift';

type Floats = Tensor<'float32'>;

/** A call with its inputs on a device. */
export interface Layer {
  readonly description: string;
  /** The first is the feature map. */
  readonly inputs: readonly Floats[];
  readonly call: (...inputs: Floats[]) => Floats;
  /** What one call does, in the unit that its rate is given in. */
  readonly work: readonly [amount: number, unit: string];
}

const CHANNELS = 64;
const FRAMES = 8;

/** Makes each operator's layer for a feature map of `side` by `side`. */
export const LAYERS = {
  conv2d: (device, side) => ({
    description: `3×3, to ${CHANNELS} channels`,
    inputs: [features(device, side), kernel(device, 3)],
    call: (x, weight) => conv2d(x, weight, { padding: 1 }),
    work: convolutionWork(side, 3),
  }),
  conv2dTranspose: (device, side) => ({
    description: `4×4, stride 2, to ${CHANNELS} channels`,
    inputs: [features(device, side), kernel(device, 4)],
    call: (x, weight) => conv2dTranspose(x, weight, { stride: 2, padding: 1 }),
    work: convolutionWork(side, 4),
  }),
  deformableConv2d: (device, side) => ({
    description: `3×3, to ${CHANNELS} channels`,
    inputs: [features(device, side), noise(device, [1, 18, side, side], 3), kernel(device, 3)],
    call: (x, offset, weight) => deformableConv2d(x, offset, weight, { padding: 1 }),
    work: convolutionWork(side, 3),
  }),
  roiPool: (device, side) => roiLayer(device, side, (x, rois) => roiPool(x, rois, { outputSize: 7 })),
  roiAlign: (device, side) =>
    roiLayer(device, side, (x, rois) => roiAlign(x, rois, { outputSize: 7, samplingRatio: 2 })),
  temporalShift: (device, side) => ({
    description: `one clip of ${FRAMES} frames`,
    inputs: [features(device, side, FRAMES)],
    call: (x) => temporalShift(x, { segments: FRAMES }),
    work: [(2 * FRAMES * CHANNELS * side ** 2 * Float32Array.BYTES_PER_ELEMENT) / 1e9, 'GB'],
  }),
} satisfies Record<string, (device: Device, side: number) => Layer>;

/** The operator of a layer. */
export type LayerName = keyof typeof LAYERS;

function roiLayer(device: Device, side: number, call: Layer['call']): Layer {
  const count = 2 * side;
  const random = seededRandom();
  const corner = (): number[] => [random(), random()].map((share) => (share * side) / 2);
  const rois = Array.from({ length: count }, () => {
    const [[left, top], [width, height]] = [corner(), corner()];
    return [0, left, top, left + width, top + height];
  });
  return {
    description: `${count} boxes to 7×7`,
    inputs: [features(device, side), device.tensor(rois.flat(), [count, 5])],
    call,
    work: [count, 'boxes'],
  };
}

function convolutionWork(side: number, kernelSide: number): Layer['work'] {
  return [(2 * (CHANNELS * side * kernelSide) ** 2) / 1e9, 'GFLOP'];
}

function features(device: Device, side: number, batch = 1): Floats {
  return noise(device, [batch, CHANNELS, side, side]);
}

function kernel(device: Device, side: number): Floats {
  return noise(device, [CHANNELS, CHANNELS, side, side]);
}

/** Uniform in ±`limit`, and the same on every device. */
function noise(device: Device, shape: readonly number[], limit = 1): Floats {
  const random = seededRandom();
  const values = new Float32Array(shape.reduce((count, size) => count * size));
  return device.tensor(
    values.map(() => limit * (2 * random() - 1)),
    shape,
  );
}

function seededRandom(): () => number {
  let state = 1;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
