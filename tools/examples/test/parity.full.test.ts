/** Real blocks against PyTorch, and the tape's corners, on every backend. */
import { readFileSync } from 'node:fs';
import { vjp } from '@visionops/autograd';
import { conv2d } from '@visionops/conv2d';
import { createDevice, type Device, reference, type Tensor } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { cuda } from '@visionops/cuda';
import { foldBatchNorm, loadSafetensors } from '@visionops/io';
import { temporalShift, temporalShiftStep } from '@visionops/temporal-shift';
import { webgpu } from '@visionops/webgpu';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { BLOCKS, type Named } from './blocks.js';
import { largestDifference } from './support.js';

/** An `optional` backend may be missing even under CI. */
const BACKENDS = [
  { plugin: reference(), optional: false },
  { plugin: cpuNative(), optional: false },
  { plugin: cuda(), optional: true },
  { plugin: webgpu(), optional: false },
];

/** What one operator promises in float32, held here over a whole block. */
const TOLERANCE = 1e-4;

const valuesOf = async (tensor: Tensor<'float32'>) => [...(await tensor.read())];

async function expectClose(name: string, actual: Tensor<'float32'>, expected: Tensor<'float32'>) {
  const [got, wanted] = await Promise.all([actual, expected].map(valuesOf));
  const scale = Math.max(...wanted.map(Math.abs));
  expect(actual.shape, name).toEqual(expected.shape);
  expect(scale, name).toBeGreaterThan(0);
  expect(largestDifference(got, wanted) / scale, name).toBeLessThan(TOLERANCE);
}

/** A fixture's tensors, with each BatchNorm `bnN` folded into `convN`. */
async function load(device: Device, block: string): Promise<Named> {
  const bytes = readFileSync(new URL(`../fixtures/blocks/${block}.safetensors`, import.meta.url));
  const file = loadSafetensors(device, bytes, {
    dtype: 'float32',
    only: (name) => !name.endsWith('_tracked'),
  });
  for (let n = 1; `bn${n}.weight` in file; n++) {
    const [gamma, beta, mean, variance] = ['weight', 'bias', 'running_mean', 'running_var'].map(
      (name) => file[`bn${n}.${name}`],
    );
    const folded = await foldBatchNorm(
      file[`conv${n}.weight`],
      { gamma, beta, mean, variance },
      { epsilon: 1e-5 },
    );
    [file[`conv${n}.weight`], file[`conv${n}.bias`]] = [folded.weight, folded.bias];
  }
  return { ...file, x: file['input.x'] };
}

describe.each(BACKENDS)('$plugin.name', ({ plugin, optional }) => {
  let opening: Promise<Device> | undefined;
  let device: Device;

  beforeEach(async ({ skip }) => {
    opening ??= createDevice(plugin);
    device = await opening.catch((error) => {
      if (error.code !== 'BACKEND_UNAVAILABLE' || (process.env.CI === 'true' && !optional)) throw error;
      return skip(error.message);
    });
  });
  afterAll(() => device?.close());

  test.each(Object.keys(BLOCKS))("%s gives PyTorch's output and gradients", async (block) => {
    const file = await load(device, block);
    const names = Object.keys(file).flatMap((name) => name.match(/(?<=^grad\.).*/) ?? []);
    expect(names).toHaveLength(7);
    const inputs = Object.fromEntries(names.map((name) => [name, file[name]]));

    const { value, pull } = vjp((all) => BLOCKS[block](all, file['input.rois']), inputs);
    const gradients = pull(file.dy);
    await expectClose('output', value, file.output);
    for (const name of names) await expectClose(name, gradients[name], file[`grad.${name}`]);
  });

  test('one tensor may fill a call three times, or be the value', async () => {
    const row = (value: number) => device.tensor([value], [1, 1, 1, 1]);
    const thrice = vjp(({ x }) => conv2d(x, x, { residual: x }), { x: row(3) }).pull(row(10), {
      x: { add: row(1) },
    });
    const itself = vjp(({ x }) => x, { x: row(3), y: row(4) }).pull(row(10), {
      x: 'new',
      y: { write: row(1) },
    });
    expect(await Promise.all([thrice.x, itself.x, itself.y].map(valuesOf))).toEqual([[71], [10], [0]]);
  });

  test.each(['NCHW', 'NHWC'] as const)(
    'frame by frame, the %s stream is the causal shift of the clip',
    async (layout) => {
      const [streams, frames, channels, moved] = [2, 5, 8, 2];
      const shapeOf = (n: number, c: number) => (layout === 'NCHW' ? [n, c, 3, 2] : [n, 3, 2, c]);
      const size = channels * 6;
      const clip = Array.from({ length: streams * frames * size }, (_, i) => i + 1);
      const frameOf = (values: number[], t: number) =>
        values.filter((_, i) => Math.floor(i / size) % frames === t);

      // The causal shift is the whole clip's, without the channels that look ahead.
      const options = { segments: frames, foldDiv: channels / moved, layout };
      const shifted = await valuesOf(
        temporalShift(device.tensor(clip, shapeOf(streams * frames, channels)), options),
      );
      const channelOf = (i: number) => (layout === 'NCHW' ? Math.floor(i / 6) : i) % channels;
      const causal = clip.map((value, i) => (channelOf(i) < moved ? shifted[i] : value));
      expect(causal).not.toEqual(clip);

      let cache = device.zeros(shapeOf(streams, moved));
      for (let t = 0; t < frames; t++) {
        const step = temporalShiftStep(device.tensor(frameOf(clip, t), shapeOf(streams, channels)), cache, {
          layout,
        });
        expect(await valuesOf(step.y)).toEqual(frameOf(causal, t));
        cache = step.cache;
      }
    },
  );
});
