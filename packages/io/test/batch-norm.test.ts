import { conv2d } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import { createDevice, type Tensor, toFloat16 } from '@visionops/core';
import type { WeightLayout } from '@visionops/core/convolution';
import { foldBatchNorm, loadSafetensors } from '@visionops/io';
import { expect, test } from 'vitest';
import { contents, expectClose, fixture, rejection } from './support.js';

const device = await createDevice();
const state = loadSafetensors(device, fixture('batch-norm.safetensors'), { dtype: 'float64' });
const batchNormOf = (layer: string) => ({
  mean: state[`${layer}.1.running_mean`],
  variance: state[`${layer}.1.running_var`],
  gamma: state[`${layer}.1.weight`] ?? null,
  beta: state[`${layer}.1.bias`] ?? null,
});

function orders(letters: string): string[] {
  if (letters.length === 1) return [letters];
  return [...letters].flatMap((first) => orders(letters.replace(first, '')).map((rest) => first + rest));
}

async function permuted(weight: Tensor<'float64'>, from: string, to: string) {
  const axes = Array.from(to, (letter) => from.indexOf(letter));
  const indices = axes.reduce(
    (starts, axis) => {
      const stride = weight.shape.slice(axis + 1).reduce((a, b) => a * b, 1);
      return starts.flatMap((start) =>
        Array.from({ length: weight.shape[axis] }, (_, i) => start + i * stride),
      );
    },
    [0],
  );
  const values = await weight.read();
  const shape = axes.map((axis) => weight.shape[axis]);
  return device.tensor(
    Float64Array.from(indices, (index) => values[index]),
    shape,
  );
}

test.each([
  ['plain', { epsilon: 1e-5 }],
  ['grouped', { epsilon: 0.1, groups: 2 }],
  ['depthwise', { epsilon: 1e-5, groups: 4 }],
  ['transposed', { epsilon: 1e-5, transposed: true }],
  ['transposed_grouped', { epsilon: 1e-5, transposed: true, groups: 2 }],
  ['transposed_square', { epsilon: 1e-5, transposed: true, groups: 2 }],
] as [string, { epsilon: number; groups?: number; transposed?: true }][])(
  "a %s convolution, folded in every weight layout, equals PyTorch's with its BatchNorm",
  async (layer, options) => {
    const [convolve, own] = options.transposed
      ? [conv2dTranspose<'float64'>, 'IOHW']
      : [conv2d<'float64'>, 'OIHW'];
    for (const weightLayout of [undefined, ...orders('OIHW')] as WeightLayout[]) {
      const trained = await permuted(state[`${layer}.0.weight`], own, weightLayout ?? own);
      const folding = { ...options, weightLayout, bias: state[`${layer}.0.bias`] };
      const { weight, bias } = await foldBatchNorm(trained, batchNormOf(layer), folding);
      const y = convolve(state.x, weight, { bias, weightLayout, groups: options.groups });
      await expectClose(y, state[`${layer}.y`], 1e-13);
    }
  },
);

test('a float16 weight takes float32 statistics, is rounded once, and stays as it was', async () => {
  const trained = device.tensor([3], [1, 1, 1, 1], 'float16');
  const [mean, variance] = [1, 1e-9].map((value) => device.tensor([value], [1]));
  const before = device.memory().tensors;
  const folded = await foldBatchNorm(trained, { mean, variance, gamma: null, beta: null }, { epsilon: 1e-5 });
  const factor = (1e-5 + 1e-9) ** -0.5;
  expect(await contents(folded.weight)).toEqual(['float16', [1, 1, 1, 1], [...toFloat16([3 * factor])]]);
  expect(await contents(folded.bias)).toEqual(['float16', [1], [...toFloat16([-factor])]]);
  expect(await trained.read()).toEqual(toFloat16([3]));
  expect(device.memory().tensors).toBe(before + 2);
});

test.each<[RegExp, object, object?, Tensor?]>([
  [/^INVALID_OPTION foldBatchNorm: epsilon must be/, { epsilon: undefined }],
  [/^INVALID_OPTION .*unknown option 'stride'/, { stride: 2 }],
  [/^INVALID_ARGUMENT .*gamma must be a visionops tensor, got undefined/, {}, { gamma: undefined }],
  [/^INVALID_ARGUMENT .*mean must be a visionops tensor, got null/, {}, { mean: null }],
  [
    /^INVALID_ARGUMENT .*variance\[0\] \+ epsilon must be positive/,
    { epsilon: 0 },
    { variance: device.zeros([5]) },
  ],
  [
    /^SHAPE_MISMATCH .*mean must be \[3\] \(one per output channel.*HWIO.*got \[5\]/,
    { weightLayout: 'HWIO' },
  ],
  [/^SHAPE_MISMATCH .*bias must be \[5\]/, { bias: device.zeros([4]) }],
  [/^SHAPE_MISMATCH .*groups must divide the 5 input channels/, { transposed: true, groups: 2 }],
  [/^SHAPE_MISMATCH .*weight must have 4 dimensions/, {}, {}, device.zeros([5, 4])],
  [
    /^SHAPE_MISMATCH .*mean must be/,
    { transposed: true, groups: 2 ** 30 },
    {},
    device.zeros([0, 2 ** 30, 1, 1]),
  ],
  [/^DTYPE_MISMATCH .*weight must be float32/, {}, {}, device.zeros([5, 4, 1, 1], 'int8')],
])('refuses: %s', async (message, options, changes, weight = state['plain.0.weight']) => {
  const batchNorm = { ...batchNormOf('plain'), ...changes };
  expect(await rejection(foldBatchNorm(weight, batchNorm, { epsilon: 1e-5, ...options }))).toMatch(message);
});
