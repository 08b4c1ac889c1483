import { vjp } from '@visionops/autograd';
import { compile } from '@visionops/compile';
import { createDevice, inferShape } from '@visionops/core';
import { backendOf } from '@visionops/core/plugin';
import { batchNorm } from '@visionops/normalization';
import {
  adamW,
  crossEntropy,
  crossEntropyOp,
  l1Loss,
  loadStateDict,
  mseLoss,
  sgd,
  stateDict,
} from '@visionops/train';
import { expect, test, vi } from 'vitest';

const device = await createDevice();
const foreign = (await createDevice()).zeros([2]);
const pair = (a = 1, b = 2) => device.tensor([a, b], [2]);
const labels = (...shape: number[]) => device.zeros(shape, 'int32');
const valuesOf = async (tensor) => [...(await tensor.read())];
const disposed = pair();
disposed.dispose();

function expectRefusal(body: () => unknown, code: string, words: string) {
  expect(body).toThrow(expect.objectContaining({ code, message: expect.stringContaining(words) }));
}

test.each([
  ['sgd', (parameters) => sgd(parameters, { momentum: 0.9, weightDecay: 0.1 })],
  ['adamW', (parameters) => adamW(parameters)],
])(
  '%s plans nothing after its first step, whatever the rate, and leaves no tensor behind',
  async (_, make) => {
    const own = await createDevice();
    const parameters = { layers: [own.tensor([1, 2], [2])] };
    const gradients = { layers: [own.tensor([3, 4], [2])], frozen: own.zeros([1]) };
    const lookups = vi.spyOn(backendOf(own), 'kernelFor');
    const optimizer = own.scope(() => make(parameters));
    optimizer.step(gradients);
    expect(lookups).toHaveBeenCalled();
    lookups.mockClear();
    for (const lr of [0.1, 0.2, 0]) optimizer.step(gradients, { lr });
    expect(lookups).not.toHaveBeenCalled();
    optimizer.dispose();
    expect(own.memory().tensors).toBe(3);
    expectRefusal(() => optimizer.step(gradients), 'DISPOSED', 'step: the optimizer has been disposed');
  },
);

test('a compiled function sees a step, and a tape that saved the parameter refuses to go on', async () => {
  const [weight, target] = [pair(), pair(0, 0)];
  using loss = compile(({ target }) => ({ y: l1Loss(weight, target, { reduction: 'sum' }) }));
  expect(await valuesOf(loss({ target }).y)).toEqual([3]);
  const { pull } = vjp(({ weight }) => mseLoss(weight, target), { weight });
  sgd([weight], { lr: 1 }).step([pair(1, 1)]);
  expect(await valuesOf(loss({ target }).y)).toEqual([1]);
  expectRefusal(() => pull(1), 'INVALID_ARGUMENT', 'has been written to since');
});

test('bad arguments are named, and leave no tensor behind', () => {
  const [w, whole, logits, rows] = [pair(), labels(2), device.zeros([2, 3]), labels(3)];
  const [view, scalar, floats] = [w.reshape([1, 2]), device.zeros([]), pair()];
  const cycle: Record<string, unknown> = { w };
  cycle.again = cycle;
  const { tensors } = device.memory();
  for (const [body, code, words] of [
    [() => sgd(w as never), 'INVALID_ARGUMENT', 'sgd: parameters must be an object or array of tensors'],
    [() => sgd({}), 'INVALID_ARGUMENT', 'with some tensors'],
    [() => sgd({ a: { b: undefined } } as never), 'INVALID_ARGUMENT', 'parameters.a.b must be a tensor'],
    [() => sgd(cycle as never), 'INVALID_ARGUMENT', 'parameters holds itself'],
    [() => sgd({ whole } as never), 'DTYPE_MISMATCH', 'parameters.whole must be float32'],
    [() => sgd([w, foreign]), 'DEVICE_MISMATCH', 'parameters.1 is on another device'],
    [() => sgd([disposed]), 'DISPOSED', 'parameters.0 has been disposed'],
    [() => sgd({ w, view }), 'ALIASED', 'parameters.view shares storage with parameters.w'],
    [() => sgd([w], { lr: -1 }), 'INVALID_OPTION', 'lr must be a finite number, 0 or more'],
    [() => sgd([w], { nesterov: true }), 'INVALID_OPTION', 'momentum must be above 0 with nesterov'],
    [() => sgd([w], { weight_decay: 1 } as never), 'INVALID_OPTION', "did you mean 'weightDecay'?"],
    [() => adamW([w], { betas: [0.9, 1] }), 'INVALID_OPTION', 'adamW: betas must be two numbers'],
    [() => mseLoss(w, view), 'SHAPE_MISMATCH', 'a loss does not broadcast'],
    [() => l1Loss(w, whole as never), 'DTYPE_MISMATCH', 'l1Loss: target must be float32'],
    [() => mseLoss(w, w, { reduction: 'avg' as never }), 'INVALID_OPTION', "reduction must be 'mean' or"],
    [() => crossEntropy(logits, [0, 7] as never), 'INVALID_ARGUMENT', 'target must be a tensor'],
    [() => crossEntropy(logits, rows), 'SHAPE_MISMATCH', 'target must be [2]'],
    [() => crossEntropy(logits, floats), 'SHAPE_MISMATCH', 'labels are integers'],
    [() => crossEntropy(logits, whole, { weight: w }), 'SHAPE_MISMATCH', 'weight must be [3]'],
    [() => crossEntropy(logits, logits, { ignoreIndex: 0 }), 'INVALID_OPTION', 'ignoreIndex must be absent'],
    [() => crossEntropy(scalar, whole), 'SHAPE_MISMATCH', 'x must have an axis of 1 to'],
    [() => crossEntropy(logits, whole, { labelSmoothing: 2 }), 'INVALID_OPTION', 'from 0 to 1'],
    [() => stateDict({ 'a.b': w, a: { b: w } }), 'INVALID_ARGUMENT', 'tree has two members named a.b'],
  ] as const)
    expectRefusal(body, code, words);
  expect(device.memory().tensors).toBe(tensors);
});

test('a refused step changes neither the parameters nor the state', async () => {
  const [a, b, one] = [pair(), pair(), pair(1, 1)];
  const { step, state } = adamW({ a, b });
  for (const [body, code, words] of [
    [() => step({ a: one } as never), 'INVALID_ARGUMENT', 'adamW.step: gradients.b is missing'],
    [() => step({ a: one, b: device.zeros([3]) }), 'SHAPE_MISMATCH', 'gradients.b must be [2]'],
    [() => step({ a: one, b: labels(2) as never }), 'DTYPE_MISMATCH', 'gradients.b must be float32'],
    [() => step({ a: one, b: foreign }), 'DEVICE_MISMATCH', 'gradients.b is on another device'],
    [() => step({ a: one, b: disposed }), 'DISPOSED', 'gradients.b has been disposed'],
    [() => step({ a: b, b: a }), 'ALIASED', 'gradients.a shares storage with b'],
    [() => step({ a: one, b: one }, { lr: Number.NaN }), 'INVALID_OPTION', 'lr must be a finite number'],
    [() => vjp(({ a }) => step({ a, b }) as never, { a }), 'INVALID_ARGUMENT', 'inside the fn of vjp'],
  ] as const)
    expectRefusal(body, code, words);
  expect(await Promise.all([a, state.step, state.expAvg.a].map(valuesOf))).toEqual([[1, 2], [0], [0, 0]]);
});

test('loadStateDict writes all or nothing, and without strict what both have', async () => {
  const tree = { layers: [pair(), pair()] };
  const [first, second] = tree.layers;
  const nines = pair(9, 9);
  for (const [state, options, code, words] of [
    [
      { 'layers.0': nines, 'layer.1': nines },
      {},
      'INVALID_ARGUMENT',
      'state.layers.1 is missing, but there is layer.1',
    ],
    [{ layers: [nines, nines, nines] }, {}, 'INVALID_ARGUMENT', 'state.layers.2 has no tensor to go into'],
    [
      { layers: [nines, device.zeros([3])] },
      { strict: false },
      'SHAPE_MISMATCH',
      'state.layers.1 must be [2]',
    ],
    [{ 'module.layers.0': nines }, { strict: false }, 'INVALID_ARGUMENT', 'but there is module.layers.0'],
    [{ layers: [second, first] }, {}, 'ALIASED', 'state.layers.0 shares storage with layers.1'],
  ] as const)
    expectRefusal(() => loadStateDict(tree, state as never, options), code, words);
  loadStateDict(tree, stateDict(tree));
  loadStateDict(tree, { 'layers.1': nines, epoch: labels() }, { strict: false });
  expect(await Promise.all(tree.layers.map(valuesOf))).toEqual([
    [1, 2],
    [9, 9],
  ]);
});

test("batchNorm's refusals leave the running statistics as they were", async () => {
  const [mean, variance, x, single] = [
    pair(),
    pair(3, 4),
    device.tensor([5, 6, 8, 9], [2, 2]),
    device.zeros([1, 2, 1]),
  ];
  const training = true;
  using compiled = compile(({ x }) => ({ y: batchNorm(x, mean, variance, { training }) }));
  const { tensors } = device.memory();
  for (const [body, code, words] of [
    [
      () => batchNorm(single, mean, variance, { training }),
      'SHAPE_MISMATCH',
      'more than one value for each channel',
    ],
    [() => batchNorm(x, mean, mean, { training }), 'ALIASED', 'variance shares storage with mean'],
    [
      () => batchNorm(x, mean, variance, { training, bias: mean }),
      'ALIASED',
      'mean shares storage with bias',
    ],
    [() => batchNorm(x, mean, variance, { training, weight: variance }), 'ALIASED', 'storage with weight'],
    [() => batchNorm(x, mean, variance, { training, momentum: 2 }), 'INVALID_OPTION', 'momentum must be'],
    [() => batchNorm(x, mean, variance, { momentum: 2 }), 'INVALID_OPTION', 'batchNorm: momentum must be'],
    [() => batchNorm(x, mean, variance, { training: 'no' as never }), 'INVALID_OPTION', 'true or false'],
    [() => batchNorm(x, mean, variance, { training: 0 as never }), 'INVALID_OPTION', 'true or false'],
    [() => compiled({ x }), 'INVALID_ARGUMENT', 'writing the running statistics: compile is tracing'],
  ] as const)
    expectRefusal(body, code, words);
  expect(device.memory().tensors).toBe(tensors);
  expect(await Promise.all([mean, variance].map(valuesOf))).toEqual([
    [1, 2],
    [3, 4],
  ]);

  const { value, pull } = vjp(({ mean }) => batchNorm(x, mean, variance, { training }), { mean });
  expectRefusal(() => pull(value), 'INVALID_OPTION', 'has no gradient for its mean; leave mean out');
});

test('shapes are inferred with a free batch', () => {
  const inputs = {
    x: { shape: [null, 5, 7], dtype: 'float32' },
    target: { shape: [null, 7], dtype: 'int64' },
  } as const;
  expect(inferShape(crossEntropyOp, inputs, { reduction: 'none' }).y.shape).toEqual([null, 7]);
  expect(inferShape(crossEntropyOp, inputs).y.shape).toEqual([]);
});
