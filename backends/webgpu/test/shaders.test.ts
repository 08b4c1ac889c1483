/** What WGSL leaves open, and the paths that only some shapes take. */
import { createDevice } from '@visionops/core';
import { backendOf, bufferOf } from '@visionops/core/plugin';
import { webgpu } from '@visionops/webgpu';
import { expect } from 'vitest';
import { host } from '../../../tools/conformance/src/host.js';
import { prepare } from '../dist/runtime/dispatch.js';
import { forEach, wgsl } from '../dist/wgsl/shader.js';
import { boundsCheckedGpu } from './bounds.js';
import { callsOf, expectAsReference, test, waves } from './support.js';

test('two uniforms of one name are an error', () => {
  const inner = wgsl`${{ uniforms: { size: 1 } }}`;
  expect(() => wgsl`${inner}${{ uniforms: { size: 2 } }}`).toThrow('two uniforms are named size');
});

test('the bounds check counts the reads past a tensor', async ({ gpu: _ }) => {
  const { gpu, takeOverruns } = await boundsCheckedGpu();
  const device = await createDevice(webgpu({ device: gpu }));
  const bindings = [
    { name: 'x', element: 'f32' },
    { name: 'y', element: 'f32', writes: true },
  ];
  const copy = wgsl`${{ bindings }} fn each(i: u32) { y[i] = x[i]; }`;
  prepare(backendOf(device), forEach(8, 1, copy)).run([device.zeros([5]), device.zeros([8])].map(bufferOf));
  await device.idle();
  expect([await takeOverruns(), await takeOverruns()]).toEqual([3, 0]);
  await device.close();
  gpu.destroy();
});

test('relu and a clamp with an infinite bound pass infinities and NaN', async ({ device }) => {
  const x = host([1, 1, 1, 7], 'float32', [-Infinity, -3e38, -1, 2, 3e38, Infinity, Number.NaN]);
  const weight = host([1, 1, 1, 1], 'float32', [1]);
  for (const activation of ['relu', { clamp: [-Infinity, 1] }, { clamp: [-Infinity, Infinity] }]) {
    await expectAsReference(device, { name: 'conv2d', inputs: { x, weight }, options: { activation } });
  }
});

const x = waves(2, 5, 6, 8);
const rois = host([1, 5], 'float32', [1, 0.5, 1, 4, 3.5]);

test.for([
  ['conv2d', { x, weight: waves(12, 8, 1, 1), residual: waves(2, 5, 6, 12) }, {}],
  ['conv2d', { x, weight: waves(8, 1, 2, 2) }, { groups: 8 }],
  ['roiAlign', { x, rois }, { outputSize: 2 }],
] as const)('%s takes whole NHWC quads as vec4 (%#)', async ([name, inputs, options], { gpu, device }) => {
  const compiled = callsOf(gpu, 'createShaderModule');
  await expectAsReference(device, { name, inputs, options: { ...options, layout: 'NHWC' } });
  expect(compiled.at(-1)).toMatchObject([{ code: expect.stringMatching(/x: ?array<vec4<f32>>/) }]);
  expect(compiled.at(-1)).toMatchObject([{ code: expect.stringMatching(/y_out: ?array<vec4<f32>>/) }]);
});
