/**
 * Images of 2.1 GiB on cpu-native. They are zero but for a patch in the far corner, where byte offsets pass 2^31,
 * so the reference backend can say what belongs there from a small image with the same corner.
 */
import { usableMemory } from '@visionops/addon/internal';
import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { conv2dTranspose, conv2dTransposeBackward } from '@visionops/conv2d-transpose';
import { createDevice, type Device, type Layout, type Tensor } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { deformableConv2d, deformableConv2dBackward } from '@visionops/deformable-conv';
import {
  roiAlign,
  roiAlignBackward,
  roiPool,
  roiPoolBackward,
  roiPoolWithArgmax,
} from '@visionops/roi-pooling';
import { temporalShift, temporalShiftStep } from '@visionops/temporal-shift';
import { expect, onTestFinished, test } from 'vitest';
import { expectClose } from '../../conformance/src/compare.js';

const [LARGE, SMALL, PATCH, CHANNELS] = [6000, 24, 12, 16];
const BYTES = CHANNELS * LARGE * LARGE * 4;

/** The positions of the last `size` rows and columns of every channel. */
function corner(layout: Layout, channels: number, side: number, size: number) {
  return Array.from({ length: channels * size * size }, (_, i) => {
    const channel = Math.floor(i / size ** 2);
    const pixel = (side - size + (Math.floor(i / size) % size)) * side + side - size + (i % size);
    return layout === 'NCHW' ? channel * side * side + pixel : pixel * channels + channel;
  });
}

function operands(device: Device, layout: Layout, side: number) {
  const image = (channels: number) => {
    const values = new Float32Array(channels * side * side);
    for (const [i, position] of corner(layout, channels, side, PATCH).entries())
      values[position] = Math.sin(i);
    return device.tensor(values, layout === 'NCHW' ? [1, channels, side, side] : [1, side, side, channels]);
  };
  const filters = (inputs: number, size: number) =>
    device.tensor(
      Float32Array.from({ length: CHANNELS * inputs * size * size }, (_, i) => Math.cos(i * i)),
      [CHANNELS, inputs, size, size],
    );
  const x = image(CHANNELS);
  const rois = device.tensor([0, side - 10, side - 10, side - 2, side - 2], [1, 5]);
  return { x, image, filters, rois, same: { layout, padding: 1 }, bins: { layout, outputSize: 4 } };
}

const BOTH = { x: 'new', weight: 'new' } as const;

const CALLS: Record<string, (given: ReturnType<typeof operands>) => Record<string, Tensor>> = {
  'forward in brief': ({ x, filters, rois, same, bins }) => ({
    y: conv2d(x, filters(CHANNELS, 3), same),
    maxima: roiPool(x, rois, bins),
    means: roiAlign(x, rois, bins),
  }),
  depthwise({ x, filters, same }) {
    const [weight, options] = [filters(1, 3), { ...same, groups: CHANNELS }];
    return { y: conv2d(x, weight, options), ...conv2dBackward({ dy: x, x, weight }, BOTH, options) };
  },
  conv2dBackward: ({ x, filters, same }) =>
    conv2dBackward({ dy: x, x, weight: filters(CHANNELS, 3) }, BOTH, same),
  conv2dTranspose({ x, filters, same }) {
    const weight = filters(CHANNELS, 3);
    return {
      y: conv2dTranspose(x, weight, same),
      ...conv2dTransposeBackward({ dy: x, x, weight }, BOTH, same),
    };
  },
  deformableConv2d({ x, image, filters, same: { layout } }) {
    const [offset, weight] = [image(2), filters(CHANNELS, 1)];
    return {
      y: deformableConv2d(x, offset, weight, { layout }),
      ...deformableConv2dBackward({ dy: x, x, offset, weight }, { ...BOTH, offset: 'new' }, { layout }),
    };
  },
  'the ROI gradients'({ x, rois, bins }) {
    const { y: dy, argmax } = roiPoolWithArgmax(x, rois, bins);
    const options = { ...bins, inputShape: x.shape };
    return {
      pool: roiPoolBackward({ dy, rois, argmax }, { x: 'new' }, options).x,
      align: roiAlignBackward({ dy, rois }, { x: 'new' }, options).x,
    };
  },
  'the shifts': ({ x, image, same: { layout } }) => ({
    shifted:
      layout === 'NCHW'
        ? temporalShift(x.reshape(x.shape.with(0, 4).with(1, 4)), { segments: 4 }).reshape(x.shape)
        : temporalShift(x, { segments: 1, layout }),
    ...temporalShiftStep(x, image(1), { layout }),
  }),
};

async function resultsOn(device: Device, name: string, layout: Layout, side: number) {
  onTestFinished(() => device.close());
  const results: Record<string, Float32Array> = {};
  for (const [key, tensor] of Object.entries(
    device.scope(() => CALLS[name](operands(device, layout, side))),
  )) {
    const values = await tensor.read();
    tensor.dispose();
    results[key] = values;
    if (!tensor.shape.includes(side)) continue;
    const positions = corner(layout, values.length / side ** 2, side, SMALL);
    results[key] = Float32Array.from(positions, (position) => values[position]);
    for (const position of positions) values[position] = 0;
    expect(firstNonzero(values), `${key} outside its corner`).toBe(-1);
  }
  return results;
}

function firstNonzero(values: Float32Array) {
  for (let i = 0; i < values.length; i++) if (values[i] !== 0) return i;
  return -1;
}

const EVERY_CASE = Object.keys(CALLS).flatMap((name) => ['NCHW', 'NHWC'].map((layout) => [name, layout]));

test.for(process.env.RELIABILITY_LONG ? EVERY_CASE : EVERY_CASE.slice(0, 1))(
  '%s, %s, past 2 GiB',
  { timeout: 600_000 },
  async ([name, layout], { skip }) => {
    skip(usableMemory() < 5 * BYTES, 'it needs 12 GiB of memory');
    const actual = await resultsOn(await createDevice(cpuNative()), name, layout, LARGE);
    for (const [key, data] of Object.entries(await resultsOn(await createDevice(), name, layout, SMALL))) {
      expect(firstNonzero(data)).not.toBe(-1);
      const host = { shape: [data.length], dtype: 'float32', data } as const;
      expectClose('conv2d', key, { ...host, data: actual[key] }, host);
    }
  },
);
