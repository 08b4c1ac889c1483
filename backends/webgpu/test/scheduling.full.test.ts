/** What is compiled, allocated and submitted, as seen at the GPUDevice. */
import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { conv2dTranspose, conv2dTransposeBackward } from '@visionops/conv2d-transpose';
import { createDevice, type Device } from '@visionops/core';
import { backendOf } from '@visionops/core/plugin';
import { deformableConv2d, deformableConv2dBackward } from '@visionops/deformable-conv';
import { roiAlign, roiAlignBackward, roiPoolBackward, roiPoolWithArgmax } from '@visionops/roi-pooling';
import { temporalShift, temporalShiftBackward, temporalShiftStep } from '@visionops/temporal-shift';
import { webgpu } from '@visionops/webgpu';
import { expect } from 'vitest';
import { prepare } from '../dist/runtime/dispatch.js';
import { wgsl } from '../dist/wgsl/shader.js';
import {
  callsOf,
  dispatchesOn,
  expectAsReference,
  filled,
  intercept,
  passPrototype,
  test,
  waves,
} from './support.js';

const MIB = 2 ** 20;
/** A prime that float32 can count to. */
const PERIOD = 1_000_003;

function runEverything(device: Device, batch: number, height: number, width: number) {
  const image = (channels: number) => filled(device, [batch, channels, height, width]);
  const all = { x: 'new', weight: 'new', bias: 'new' } as const;
  const [x, padding] = [image(64), 1];
  for (const groups of [1, 64]) {
    const weight = filled(device, [64, 64 / groups, 3, 3]);
    conv2dBackward({ dy: conv2d(x, weight, { padding, groups }), x, weight }, all, { padding, groups });
  }
  const weight = filled(device, [64, 12, 2, 2]);
  conv2dTransposeBackward({ dy: conv2dTranspose(x, weight, { stride: 2 }), x, weight }, all, { stride: 2 });
  const sampled = { x, offset: image(2), weight: filled(device, [12, 64, 1, 1]) };
  const dy = deformableConv2d(x, sampled.offset, sampled.weight);
  deformableConv2dBackward({ dy, ...sampled }, { ...all, offset: 'new' });

  const [rois, outputSize] = [filled(device, [batch, 5], 0), batch];
  const { y, argmax } = roiPoolWithArgmax(x, rois, { outputSize });
  const options = { outputSize, inputShape: x.shape };
  roiPoolBackward({ dy: y, rois, argmax }, { x: 'new' }, options);
  roiAlignBackward({ dy: roiAlign(x, rois, { outputSize }), rois }, { x: 'new' }, options);
  temporalShiftBackward({ dy: temporalShift(x, { segments: batch }) }, { x: 'new' }, { segments: batch });
  temporalShiftStep(x, image(8));
}

test('a new image size or batch compiles nothing', async ({ gpu, device }) => {
  // A pipeline is made by the call, so its work need not run.
  intercept(passPrototype(gpu), 'dispatchWorkgroups', () => {});
  const compiled = callsOf(gpu, 'createComputePipeline');
  device.scope(() => runEverything(device, 2, 8, 8));
  expect(compiled.splice(0).length).toBeGreaterThan(20);
  for (const [batch, height, width] of [
    [1, 1, 2],
    [3, 7, 5],
    [1, 200, 161],
  ]) {
    device.scope(() => runEverything(device, batch, height, width));
  }
  expect(compiled).toEqual([]);
  await device.idle();
});

test('only the latest 512 pipelines are kept', async ({ device }) => {
  const plan = (id: number) =>
    prepare(backendOf(device), { source: wgsl`const id = ${id};`, workgroups: 1, workPerGroup: 1 }).pipeline;
  const first = Array.from({ length: 512 }, (_, id) => plan(id));
  plan(0);
  plan(512);
  expect(plan(0)).toBe(first[0]);
  expect(plan(2)).toBe(first[2]);
  expect(plan(1)).not.toBe(first[1]);
});

test('the calls of one task are submitted together, on pooled buffers', async ({ gpu, device }) => {
  const [x, weight] = [filled(device, [1, 1, 8, 8]), filled(device, [1, 1, 1, 1], 2)];
  const [submitted, created] = [callsOf(gpu.queue, 'submit'), callsOf(gpu, 'createBuffer')];
  let y = conv2d(x, weight);
  for (let i = 1; i < 20; i++) {
    const next = conv2d(y, weight);
    y.dispose();
    y = next;
  }
  expect([submitted.length, created.length]).toEqual([0, 3]);
  await Promise.resolve();
  expect(submitted.length).toBe(1);
  expect(new Set(await y.read())).toEqual(new Set([2 ** 20]));
});

test('more calls than one submission holds keep their own sizes', async ({ gpu, device }) => {
  const weight = filled(device, [1, 1, 1, 1], 2);
  const inputs = Array.from({ length: 7 }, (_, i) => filled(device, [1, 1, 1, i + 2], i));
  const submissions = callsOf(gpu.queue, 'submit');
  const results = Array.from({ length: 4200 }, (_, i) => conv2d(inputs[i % 7], weight));
  expect(submissions.length).toBe(1);
  for (let i = 4088; i < 4102; i++)
    expect([...(await results[i].read())]).toEqual(Array((i % 7) + 2).fill(2 * (i % 7)));
});

test('a dispatch of more than 65,535 workgroups is folded', async ({ gpu, device }) => {
  const grids = callsOf(passPrototype(gpu), 'dispatchWorkgroups') as number[][];
  const plane = 65_537 * 32;
  const values = new Float32Array(8 * plane);
  for (let i = 0; i < values.length; i++) values[i] = i % PERIOD;
  const y = await temporalShift(device.tensor(values, [2, 4, plane, 1]), { segments: 2 }).read();
  expect(grids).toEqual([[32_769, 2]]);
  // The first channel comes from the previous frame, and the second from the next.
  const sources = [undefined, 5, 2, 3, 0, undefined, 6, 7];
  const wrong = y.findIndex(
    (value, i) => value !== ((sources[Math.floor(i / plane)] * plane + (i % plane)) % PERIOD || 0),
  );
  expect(wrong).toBe(-1);
});

test('long work is split among submissions, which together give the whole result', async ({
  gpu,
  device,
}) => {
  backendOf(device).queue.budget = 2 ** 20;
  const [dispatches, submissions] = [dispatchesOn(gpu), callsOf(gpu.queue, 'submit')];
  await expectAsReference(device, {
    name: 'conv2d',
    inputs: { x: waves(1, 1, 4, 3 * 4096 * 64 + 1), weight: waves(1, 1, 4, 1) },
    options: {},
  });
  expect(dispatches.slice(1)).toEqual([4096, 4096, 4097]);
  expect(submissions.length).toBeGreaterThanOrEqual(3);
});

/** Three calls of a detector. What they dispatch does not run. */
function detectorDispatches(gpu: GPUDevice, device: Device) {
  const dispatches = dispatchesOn(gpu, { skip: true });
  const [x, rois] = [device.zeros([1, 256, 200, 304]), device.zeros([1000, 5])];
  const options = { outputSize: 7, inputShape: x.shape };
  const during = async (call: () => unknown) => {
    device.scope(() => void call());
    await device.idle();
    return dispatches.splice(0);
  };
  return {
    align: () => during(() => roiAlign(x, rois, { outputSize: 7 })),
    backward: () =>
      during(() => roiAlignBackward({ dy: device.zeros([1000, 256, 7, 7]), rois }, { x: 'new' }, options)),
    layer: () =>
      during(() => conv2d(device.zeros([8, 512, 28, 28]), device.zeros([512, 512, 3, 3]), { padding: 1 })),
  };
}

test('no piece of long work is too small to fill a GPU', async ({ gpu, device }) => {
  const { align, backward, layer } = detectorDispatches(gpu, device);
  for (const call of [align, backward]) {
    const pieces = await call();
    expect(pieces.reduce((a, b) => a + b)).toBe(49_000);
    expect(pieces.length).toBe(11);
    expect(Math.min(...pieces)).toBeGreaterThanOrEqual(4096);
  }
  // After its weight's packing.
  expect((await layer()).slice(1)).toEqual([784]);
});

test.for([
  [true, 12],
  [false, 1],
])(
  'where the adapter is software (%s), 2^32 * 12 of work takes %i submissions',
  async ([isFallbackAdapter, count], { gpu }) => {
    Object.defineProperty(gpu, 'adapterInfo', { value: { isFallbackAdapter } });
    const device = await createDevice(webgpu({ device: gpu }));
    const [dispatches, submissions] = [dispatchesOn(gpu, { skip: true }), callsOf(gpu.queue, 'submit')];
    const source = wgsl`fn run(workgroup: u32, thread: u32) {}`;
    prepare(backendOf(device), { source, workgroups: 12 * 2 ** 16, workPerGroup: 2 ** 16 }).run([]);
    await Promise.resolve();
    expect([dispatches.length, submissions.length]).toEqual([count, count]);
    await device.close();
  },
);

test('small deformable and transposed layers split K, and so fill more of a GPU', async ({ gpu, device }) => {
  const dispatches = dispatchesOn(gpu, { skip: true });
  const [x, offset] = [device.zeros([1, 512, 16, 16]), device.zeros([1, 18, 16, 16])];
  deformableConv2d(x, offset, device.zeros([256, 512, 3, 3]), { padding: 1 });
  conv2dTranspose(device.zeros([1, 512, 8, 8]), device.zeros([512, 256, 4, 4]), { stride: 2, padding: 1 });
  await device.idle();
  // Each packs its weight, makes partial sums of its 16 tiles, and adds them up.
  expect([dispatches[1], dispatches[4]]).toEqual([16 * 9, 16 * 4]);
});

test("BiRefNet's largest layer takes under 128 MiB beyond its tensors", async ({ gpu, device }) => {
  // Its 53 billion multiply-adds would take minutes on a software adapter. Smaller layers check the values.
  dispatchesOn(gpu, { skip: true });
  const image = (channels: number) => device.zeros([1, channels, 256, 256]);
  const [x, offset, mask, weight] = [image(64), image(98), image(49), device.zeros([256, 64, 7, 7])];
  const options = { mask, padding: 3 };
  const extraBytes = () => device.memory().peakBytes - device.memory().liveBytes;
  const y = deformableConv2d(x, offset, weight, options);
  await device.idle();
  expect(extraBytes()).toBeLessThan(128 * MIB);

  const want = { x: 'new', offset: 'new', mask: 'new', weight: 'new' } as const;
  deformableConv2dBackward({ dy: y, x, offset, weight }, want, options);
  // Before the await, during which the gradients may be reclaimed.
  const { liveBytes } = device.memory();
  await device.idle();
  expect(device.memory().peakBytes - liveBytes).toBeLessThan(128 * MIB);
});

test("a deformable layer's gradients are right across slabs of pixels", async ({ device }) => {
  // 49 taps of 16 channels fill a slab at 10,700 pixels.
  const [x, offset, weight, dy] = [
    waves(1, 16, 104, 104),
    waves(1, 98, 104, 104),
    waves(1, 16, 7, 7),
    waves(1, 1, 104, 104),
  ];
  await expectAsReference(device, {
    name: 'deformableConv2dBackward',
    inputs: { dy, x, offset, weight },
    options: { padding: 3 },
    want: { x: 'new', offset: 'new' },
  });
});
