/** Whole networks against central differences, in float64. */
import { vjp } from '@visionops/autograd';
import { conv2d } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import type { Tensor } from '@visionops/core';
import { deformableConv2d } from '@visionops/deformable-conv';
import { roiAlign, roiPool, roiPoolWithArgmax } from '@visionops/roi-pooling';
import { temporalShift } from '@visionops/temporal-shift';
import { expect, test } from 'vitest';
import { device, own } from './support.js';

type Named = Record<string, Tensor<'float64'>>;
type Network = (inputs: Named) => Tensor<'float64'>;

const STEP = 1e-6;
const same = { padding: 'same' } as const;
const boxes = () => device.tensor([0, 0.3, 0.2, 3.1, 2.7, 1, 1, 0, 3, 3], [2, 5], 'float64');

function noise(shape: readonly number[], seed: number) {
  const length = shape.reduce((count, size) => count * size, 1);
  const values = Float64Array.from(
    { length },
    (_, i) => (Math.sin(i * 12.9898 + seed * 78.233) * 437.585) % 1,
  );
  return own(device.tensor(values, shape));
}

const NETWORKS: Record<string, [Record<string, number[]>, Network]> = {
  'a weight and a bias shared by three layers': [
    { x: [1, 2, 3, 3], weight: [2, 2, 2, 2], bias: [2] },
    ({ x, weight, bias }) => {
      const hidden = conv2d(x, weight, { ...same, bias, activation: 'sigmoid' });
      const large = conv2dTranspose(hidden, weight, { stride: 2, bias, activation: { leakyRelu: 0.1 } });
      return conv2d(large, weight, { bias, activation: 'relu' });
    },
  ],
  'a fan-out joined by residuals': [
    { x: [2, 2, 3, 3], a: [2, 2, 1, 1], b: [2, 2, 3, 3] },
    ({ x, a, b }) => {
      const trunk = conv2d(x, a, { activation: 'sigmoid' });
      const shifted = temporalShift(trunk, { segments: 2, foldDiv: 2 });
      return conv2d(shifted, b, { ...same, residual: conv2d(trunk, a, { residual: x }) });
    },
  ],
  'one tensor as x, weight and residual of a call': [
    { x: [2, 2, 2, 2] },
    ({ x }) => conv2d(x, x, { ...same, residual: x, activation: 'sigmoid' }),
  ],
  'one result as x, offset and, reshaped, the weight': [
    { x: [1, 2, 2, 1], weight: [2, 2, 1, 1] },
    ({ x, weight }) => {
      const all = conv2d(x, weight);
      return deformableConv2d(all, all, all.reshape([2, 2, 1, 1]), { residual: all });
    },
  ],
  'reshapes of an input, a result and the value': [
    { x: [12], weight: [6] },
    ({ x, weight }) => {
      const wide = conv2d(x.reshape([1, 3, 2, 2]), weight.reshape([2, 3, 1, 1]), { activation: 'sigmoid' });
      const bias = conv2d(wide.reshape([1, 1, 8, 1]), weight.reshape([1, 1, 6, 1])).reshape([3]);
      return conv2d(x.reshape([1, 2, 2, 3]), weight.reshape([3, 2, 1, 1]), { bias }).reshape([-1]);
    },
  ],
  'a deformable convolution with learnt offsets and mask, channels last': [
    { x: [1, 3, 3, 2], toOffset: [8, 2, 1, 1], toMask: [4, 2, 1, 1], weight: [3, 2, 2, 2], bias: [3] },
    ({ x, toOffset, toMask, weight, bias }) => {
      const options = { ...same, layout: 'NHWC', activation: 'sigmoid' } as const;
      const offset = conv2d(x, toOffset, { layout: 'NHWC' });
      return deformableConv2d(x, offset, weight, { ...options, mask: conv2d(x, toMask, options), bias });
    },
  ],
  'the three ROI functions on one feature map': [
    { x: [2, 1, 4, 4], a: [2, 1, 1, 1], b: [2, 2, 1, 1] },
    ({ x, a, b }) => {
      const features = conv2d(x, a);
      const options = { outputSize: 2, spatialScale: 0.9 };
      const pooled = conv2d(roiPool(features, boxes(), options), b, {
        residual: roiAlign(features, boxes(), options),
      });
      return conv2d(pooled, b, { residual: roiPoolWithArgmax(features, boxes(), options).y });
    },
  ],
};

test.each(Object.keys(NETWORKS))('%s', async (title) => {
  const [shapes, network] = NETWORKS[title];
  const inputs = Object.fromEntries(
    Object.entries(shapes).map(([name, shape], i) => [name, noise(shape, i + 1)]),
  );
  const evaluate = () => own(device.scope(() => network(inputs))).read();
  const { value, pull } = vjp(network, inputs);
  expect(await own(value).read()).toEqual(await evaluate());
  const dy = noise(value.shape, 99);
  const gradients = pull(dy);
  const direction = await dy.read();

  for (const [name, input] of Object.entries(inputs)) {
    const values = await input.read();
    const lossAt = async (i: number, step: number) => {
      input.write(values.with(i, values[i] + step));
      return (await evaluate()).reduce((sum, y, j) => sum + y * direction[j], 0);
    };
    expect(gradients[name].shape).toEqual(input.shape);
    const gradient = await own(gradients[name]).read();
    expect(Math.max(...gradient.map(Math.abs))).toBeGreaterThan(0.01);
    for (let i = 0; i < values.length; i++) {
      const slope = ((await lossAt(i, STEP)) - (await lossAt(i, -STEP))) / (2 * STEP);
      expect(gradient[i], `${name}[${i}]`).toBeCloseTo(slope, 7);
    }
    input.write(values);
  }
});
