/** What is compiled, allocated and submitted, as seen at the GPUDevice. */
import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { conv2dTranspose, conv2dTransposeBackward } from '@visionops/conv2d-transpose';
import type { Device } from '@visionops/core';
import { backendOf } from '@visionops/core/plugin';
import { deformableConv2d, deformableConv2dBackward } from '@visionops/deformable-conv';
import { roiAlign, roiAlignBackward, roiPoolBackward, roiPoolWithArgmax } from '@visionops/roi-pooling';
import { temporalShift, temporalShiftBackward, temporalShiftStep } from '@visionops/temporal-shift';
import { expect } from 'vitest';
import { prepare } from '../dist/runtime/dispatch.js';
import { wgsl } from '../dist/wgsl/shader.js';
import { callsOf, expectAsReference, filled, intercept, test, waves } from './support.js';

const MIB = 2 ** 20;
/** A prime that float32 can count to. */
const PERIOD = 1_000_003;

function passPrototype(gpu: GPUDevice) {
  return Object.getPrototypeOf(gpu.createCommandEncoder().beginComputePass());
}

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
    [1, 1, 1],
    [3, 7, 5],
    [1, 200, 161],
  ]) {
    device.scope(() => runEverything(device, batch, height, width));
  }
  expect(compiled).toEqual([]);
  await device.idle();
});

test('only the latest 512 pipelines are kept', async ({ gpu, device }) => {
  // A software driver would take minutes to compile them.
  let compiled = 0;
  intercept(gpu, 'createShaderModule', () => compiled++);
  intercept(gpu, 'createComputePipeline', () => ({}));
  const plan = (id: number) =>
    prepare(backendOf(device), { source: wgsl`const id = ${id};`, workgroups: 1, workPerGroup: 1 });
  for (let id = 0; id < 512; id++) plan(id);
  for (const id of [0, 512, 0]) plan(id);
  expect(compiled).toBe(513);
  plan(1);
  expect(compiled).toBe(514);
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

test('more calls than one submission holds keep their own sizes', async ({ device }) => {
  const weight = filled(device, [1, 1, 1, 1], 2);
  const inputs = Array.from({ length: 600 }, (_, i) => filled(device, [1, 1, 1, i + 1], i));
  const results = await Promise.all(inputs.map((x) => conv2d(x, weight)).map((y) => y.read()));
  expect(results.map((values) => values.reduce((a, b) => a + b))).toEqual(
    inputs.map((_, i) => 2 * i * (i + 1)),
  );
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
  const dispatches = callsOf(passPrototype(gpu), 'dispatchWorkgroups');
  const submissions = callsOf(gpu.queue, 'submit');
  // Each box could cover the whole image, which is what counts, but these are small.
  const boxes = Array.from({ length: 1001 }, (_, i) => [0, i % 500, i >> 1, (i % 500) + 2, (i >> 1) + 3]);
  const [x, rois] = [
    waves(1, 1, 512, 512),
    { shape: [1001, 5], dtype: 'float32', data: Float32Array.from(boxes.flat()) } as const,
  ];
  await expectAsReference(device, { name: 'roiPool', inputs: { x, rois }, options: { outputSize: 1 } });
  expect(dispatches.length).toBeGreaterThan(3);
  expect(submissions.length).toBeGreaterThan(3);
});

test("BiRefNet's largest layer takes under 128 MiB beyond its tensors, in short submissions", async ({
  gpu,
  device,
}) => {
  // Its 53 billion multiply-adds would take minutes on a software adapter. Smaller layers check the values.
  let workgroups = 0;
  const perSubmission: number[] = [];
  intercept(passPrototype(gpu), 'dispatchWorkgroups', (_, columns, rows) => {
    workgroups += columns * rows;
  });
  const image = (channels: number) => device.zeros([1, channels, 256, 256]);
  const [x, offset, mask, weight] = [image(64), image(98), image(49), device.zeros([256, 64, 7, 7])];
  const options = { mask, padding: 3 };
  const extraBytes = () => device.memory().peakBytes - device.memory().liveBytes;
  deformableConv2d(x, offset, weight, options).dispose();
  await device.idle();

  workgroups = 0;
  intercept(gpu.queue, 'submit', (submit, commands) => {
    perSubmission.push(workgroups);
    workgroups = 0;
    submit(commands);
  });
  const y = deformableConv2d(x, offset, weight, options);
  await device.idle();
  expect(perSubmission.filter(Boolean).length).toBeGreaterThan(12);
  expect(Math.max(...perSubmission)).toBeLessThan(perSubmission.reduce((a, b) => a + b) / 12);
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
