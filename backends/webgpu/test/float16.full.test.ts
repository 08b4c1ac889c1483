/** float16 moves as vectors or pairs, with `shader-f16` and without, and keeps its bits either way. */
import { createDevice } from '@visionops/core';
import { webgpu } from '@visionops/webgpu';
import { describe, expect, onTestFinished } from 'vitest';
import { generate, host } from '../../../tools/conformance/src/host.js';
import { runCall } from '../../../tools/conformance/src/layers/call.js';
import { callsOf, expectAsReference, plainGpuDevice, test } from './support.js';

const halves = (...shape: number[]) => generate({ shape, dtype: 'float16' }, Math.sin);
const isNan = (bits: number) => (bits & 0x7fff) > 0x7c00;

describe.for([
  ['with shader-f16', ['shader-f16'], /vec4<f16>/],
  ['without shader-f16', [], /vec2u/],
] as const)('%s', ([, requiredFeatures, vector]) => {
  async function open() {
    const gpu = await plainGpuDevice({ requiredFeatures: [...requiredFeatures] });
    const device = await createDevice(webgpu({ device: gpu }));
    onTestFinished(() => device.close().then(() => gpu.destroy()));
    const modules = callsOf(gpu, 'createShaderModule') as [{ code: string }][];
    return { device, lastShader: () => modules[modules.length - 1][0].code };
  }

  test('NHWC channels load and store four at a time, with no atomics', async ({ gpu: _ }) => {
    const { device, lastShader } = await open();
    const x = halves(2, 5, 6, 8);
    for (const [name, inputs, options] of [
      ['conv2d', { x, weight: halves(12, 8, 1, 1), residual: halves(2, 5, 6, 12) }, {}],
      ['conv2d', { x, weight: halves(8, 1, 2, 2) }, { groups: 8 }],
      ['roiAlign', { x, rois: host([1, 5], 'float32', [1, 0.5, 1, 4, 3.5]) }, { outputSize: 2 }],
    ] as const) {
      await expectAsReference(device, { name, inputs, options: { ...options, layout: 'NHWC' } });
      expect(lastShader()).toMatch(new RegExp(`>x: ?array<${vector.source}>`));
      expect(lastShader()).toMatch(/y_out: ?array<vec2u>/);
      expect(lastShader()).not.toMatch(/atomic/);
    }
  });

  test('a shift of an odd length stores pairs', async ({ gpu: _ }) => {
    const { device, lastShader } = await open();
    await expectAsReference(device, {
      name: 'temporalShift',
      inputs: { x: halves(3, 5, 1, 3) },
      options: { segments: 3 },
    });
    expect(lastShader()).not.toMatch(/atomic/);
  });

  test('an NCHW result needs atomics only without the feature', async ({ gpu: _ }) => {
    const { device, lastShader } = await open();
    await expectAsReference(device, {
      name: 'conv2d',
      inputs: { x: halves(1, 3, 5, 5), weight: halves(9, 3, 1, 1) },
      options: {},
    });
    expect(lastShader().includes('atomic')).toBe(requiredFeatures.length === 0);
  });

  test.for([65_536, 65_537])(
    'every value survives a trip through float32, in a tensor of %i',
    async (length, { gpu: _ }) => {
      const { device } = await open();
      const data = Uint16Array.from({ length }, (_, i) => i);
      const x = { shape: [length], dtype: 'float16', data } as const;
      const { y } = await runCall(device, { name: 'neg', tensors: { x }, numbers: {}, options: {} });
      expect(
        y.data.findIndex((bits, i) => (isNan(data[i]) ? !isNan(bits) : bits !== (data[i] ^ 0x8000))),
      ).toBe(-1);
    },
  );
});
