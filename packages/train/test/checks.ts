/** PyTorch's results from fixtures/generate.py, and some stated ones. No test runner, since CUDA's emulator needs a process. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { vjp } from '@visionops/autograd';
import { conv2d } from '@visionops/conv2d';
import { createDevice, type Device, type FloatDType, fromFloat16, type Tensor } from '@visionops/core';
import { relu } from '@visionops/elementwise';
import { inspectSafetensors, loadSafetensors, saveSafetensors } from '@visionops/io';
import { linear } from '@visionops/matmul';
import { batchNorm } from '@visionops/normalization';
import { loadOnnx, parametersOf } from '@visionops/onnx';
import { transpose } from '@visionops/rearrange';
import { adamW, crossEntropy, l1Loss, loadStateDict, mseLoss, sgd, stateDict } from '@visionops/train';
import { model, node, TYPES } from '../../onnx/test/build.js';

type Floats = Tensor<FloatDType>;

export interface Check {
  readonly title: string;
  /** Whether float16 can be held to it: twenty roundings of each weight cannot. */
  readonly inFloat16: boolean;
  run(device: Device, dtype: FloatDType): Promise<void>;
}

/** What one operator promises, held here over whole trainings too. */
const TOLERANCES = { float64: 1e-11, float32: 1e-4, float16: 2e-3 };
const BY_NAME = { adamW, crossEntropy, l1Loss, mseLoss, sgd };
const STEPS = 20;
const BATCHES = 3;
const host = await createDevice();

async function valuesOf(tensor: Tensor): Promise<number[]> {
  const values = await tensor.read();
  return Array.from<number | bigint, number>(
    tensor.dtype === 'float16' ? fromFloat16(values as Uint16Array) : values,
    Number,
  );
}

async function casesOf(file: string) {
  const bytes = readFileSync(new URL(`../fixtures/${file}.safetensors`, import.meta.url));
  const tensors = loadSafetensors(host, bytes);
  const values: Record<string, number[]> = {};
  for (const key in tensors) values[key] = await valuesOf(tensors[key]);
  return JSON.parse(inspectSafetensors(bytes).metadata.cases).map((settings, i: number) => {
    const load = (device: Device, dtype: FloatDType, name: string) => {
      const stored = tensors[`${i}.${name}`];
      return (
        stored &&
        device.tensor(values[`${i}.${name}`], stored.shape, stored.dtype === 'int64' ? 'int64' : dtype)
      );
    };
    const expectClose = async (name: string, actual: Tensor | number[], dtype: FloatDType) => {
      const wanted = values[`${i}.${name}`];
      if (!Array.isArray(actual)) assert.deepEqual(actual.shape, tensors[`${i}.${name}`].shape, name);
      const got = Array.isArray(actual) ? actual : await valuesOf(actual);
      const error = Math.max(...wanted.map((value, at) => Math.abs(got[at] - value)));
      const share = error / Math.max(0.01, ...wanted.map(Math.abs));
      assert.ok(share <= TOLERANCES[dtype], `${name} is off by ${share} of its largest value`);
    };
    const names = Object.keys(tensors).flatMap((key) =>
      key.startsWith(`${i}.`) ? key.slice(`${i}.`.length) : [],
    );
    return { settings, names, load, expectClose };
  });
}

const same = (tensor) => tensor;
const channelsLast = (x) => transpose(x, { axes: [...x.shape.keys()].toSpliced(1, 1).concat(1) });
const channelsFirst = (x) =>
  transpose(x, { axes: [...x.shape.keys()].slice(0, -1).toSpliced(1, 0, x.shape.length - 1) });

const losses = (await casesOf('losses')).flatMap(({ settings, load, expectClose }) => {
  const { loss, shape, options, target: kind } = settings;
  return (kind && shape.length > 2 ? ['NCHW', 'NHWC'] : [undefined]).map((layout) => ({
    title: `${JSON.stringify(settings)} ${layout ?? ''}`,
    inFloat16: true,
    async run(device, dtype) {
      const [x, target, weight, dy] = ['x', 'target', 'weight', 'dy'].map((name) =>
        load(device, dtype, name),
      );
      const moved = layout === 'NHWC' ? channelsLast : same;
      const { value, pull } = vjp(
        (inputs) =>
          BY_NAME[loss](moved(inputs.x), inputs.target ? moved(inputs.target) : target, {
            ...options,
            weight,
            layout,
          }),
        kind === 'labels' ? { x } : { x, target },
      );
      await expectClose('y', value, dtype);
      for (const [name, gradient] of Object.entries(pull(dy))) await expectClose(`d${name}`, gradient, dtype);
    },
  }));
});

const batchNorms = (await casesOf('batch-norm')).flatMap(({ settings, names, load, expectClose }) =>
  (['NCHW', 'NHWC'] as const).map((layout) => ({
    title: `batchNorm ${JSON.stringify(settings)} ${layout}`,
    inFloat16: true,
    async run(device, dtype) {
      const [mean, variance, dy] = ['mean', 'variance', 'dy'].map((name) => load(device, dtype, name));
      const varying = ['x', 'weight', 'bias'].filter((name) => names.includes(name));
      const [there, back] = layout === 'NHWC' ? [channelsLast, channelsFirst] : [same, same];
      const options = { ...settings.options, layout, training: true };
      const { value, pull } = vjp(
        ({ x, ...affine }) => back(batchNorm(there(x), mean, variance, { ...options, ...affine })),
        Object.fromEntries(varying.map((name) => [name, load(device, dtype, name) as Floats])),
      );
      await expectClose('y', value, dtype);
      await expectClose('meanAfter', mean, dtype);
      await expectClose('varianceAfter', variance, dtype);
      for (const [name, gradient] of Object.entries(pull(dy))) await expectClose(`d${name}`, gradient, dtype);
    },
  })),
);

const TRAININGS = await casesOf('training');

function network({ conv, norm, head }, { running_mean, running_var }, x: Floats, training: boolean) {
  const features = relu(batchNorm(conv2d(x, conv.weight), running_mean, running_var, { ...norm, training }));
  return linear(features.reshape([x.shape[0], -1]), head.weight, { bias: head.bias });
}

/** Halfway, everything goes through a file into a new network and a new optimizer. */
const trainings = TRAININGS.filter(({ settings }) => !settings.frozen).map(
  ({ settings, names, load, expectClose }) => ({
    title: `${STEPS} steps of ${JSON.stringify(settings)}`,
    inFloat16: false,
    async run(device, dtype) {
      const tensor = (name: string) => load(device, dtype, name);
      const start = () => {
        const layer = (name: string, ...keys: string[]) =>
          Object.fromEntries(keys.map((key) => [key, tensor(`before.${name}.${key}`)]));
        const parameters = {
          conv: layer('conv', 'weight'),
          norm: layer('norm', 'weight', 'bias'),
          head: layer('head', 'weight', 'bias'),
        };
        const statistics = layer('norm', 'running_mean', 'running_var');
        const { step, state } = BY_NAME[settings.optimizer](parameters, settings.options);
        return {
          parameters,
          statistics,
          step,
          saved: { after: { ...parameters, norm: { ...parameters.norm, ...statistics } }, state },
        };
      };
      const rates = settings.scheduled ? await valuesOf(load(host, 'float64', 'rates')) : [];
      const history: Floats[] = [];
      let run = start();
      for (let step = 0; step < STEPS; step++) {
        if (step === STEPS / 2) {
          const file = await saveSafetensors(stateDict(run.saved));
          run = start();
          loadStateDict(run.saved, loadSafetensors(device, file));
        }
        const [x, target] = ['x', 'target'].map((name) => tensor(`${name}.${step % BATCHES}`));
        const { value, pull } = vjp(
          (parameters) =>
            BY_NAME[settings.loss](network(parameters, run.statistics as never, x, true), target),
          run.parameters,
        );
        run.step(pull(1), { lr: rates[step] });
        history.push(value);
      }
      await expectClose('losses', (await Promise.all(history.map(valuesOf))).flat(), dtype);
      const state = stateDict(run.saved);
      assert.deepEqual(
        Object.keys(state).sort(),
        names.filter((name) => /^(after|state)\./.test(name)).sort(),
      );
      for (const [name, values] of Object.entries(state)) await expectClose(name, values, dtype);
      await expectClose(
        'evaluated',
        network(run.parameters, run.statistics as never, tensor('x.0'), false),
        dtype,
      );
    },
  }),
);

/** The same network as a file. A model that has already run takes the saved weights. */
const fineTunings = TRAININGS.filter(({ settings }) => settings.frozen).map(
  ({ settings, names, load, expectClose }) => ({
    title: `${STEPS} steps of an ONNX model, ${JSON.stringify(settings)}`,
    inFloat16: false,
    async run(device, dtype) {
      const initializers = { one: { dtype, shape: [1], values: [1] } };
      for (const name of names.filter((name) => name.startsWith('before.'))) {
        const weight = load(host, 'float64', name);
        initializers[name.replace('before.', '')] = {
          dtype,
          shape: weight.shape,
          values: await valuesOf(weight),
        };
      }
      const nodes = [
        node('Conv', 'x conv.weight', 'features'),
        node('Identity', 'norm.running_var', 'variance'),
        node('BatchNormalization', 'features norm.weight norm.bias norm.running_mean variance', 'normal'),
        node('Mul', 'normal one', 'same'),
        node('Relu', 'same', 'active'),
        node('Flatten', 'active', 'flat'),
        node('Gemm', 'flat head.weight head.bias', 'y', { transB: 1 }),
      ];
      const file = model({
        inputs: { x: { type: TYPES[dtype], shape: [4, 2, 4, 4] } },
        outputs: { y: { type: TYPES[dtype], shape: [4, 3] } },
        initializers,
        nodes,
      });
      const [tuned, reloaded] = [await loadOnnx(device, file), await loadOnnx(device, file)];
      const x = load(device, dtype, 'x.0');
      for (const each of [tuned, reloaded]) await each.run({ x });

      const parameters = parametersOf(tuned);
      const optimizer = BY_NAME[settings.optimizer](parameters, settings.options);
      for (let step = 0; step < STEPS; step++) {
        const [x, target] = ['x', 'target'].map((name) => load(device, dtype, `${name}.${step % BATCHES}`));
        const { pull } = vjp(
          (weights) => BY_NAME[settings.loss](tuned.apply({ x }, weights).y, target),
          parameters,
        );
        optimizer.step(pull(1));
      }
      const { one, ...learnt } = tuned.weights;
      assert.deepEqual(await valuesOf(one), [1]);
      for (const [name, weight] of Object.entries(learnt)) await expectClose(`after.${name}`, weight, dtype);
      loadStateDict(reloaded.weights, loadSafetensors(device, await saveSafetensors(tuned.weights)));
      for (const each of [tuned, reloaded]) await expectClose('evaluated', (await each.run({ x })).y, dtype);
    },
  }),
);

const stated: Check[] = [
  {
    title: 'a label that is no class makes the loss NaN, and gives its row no gradient',
    inFloat16: true,
    async run(device, dtype) {
      const labels = device.tensor([2, -1, -100, 0], [4], 'int32');
      const x = device.zeros([4, 2], dtype);
      const rows = await valuesOf(crossEntropy(x, labels, { reduction: 'none' }));
      assert.deepEqual(
        rows.map((loss) => loss.toFixed(2)),
        ['NaN', 'NaN', '0.00', '0.69'],
      );
      const { value, pull } = vjp(({ x }) => crossEntropy(x, labels), { x });
      assert.deepEqual(await valuesOf(value), [Number.NaN]);
      const slopes = await valuesOf(pull(6).x);
      assert.deepEqual(
        slopes.map((slope) => Math.round(100 * slope) + 0),
        [0, 0, 0, 0, 0, 0, -100, 100],
      );
    },
  },
  {
    title: 'huge and masked logits, and bytes for labels',
    inFloat16: true,
    async run(device, dtype) {
      const x = device.tensor([9000, -Infinity, 8000, 0, -Infinity, 0], [2, 3], dtype);
      const labels = device.tensor([2, 255], [2], 'uint8');
      const { value, pull } = vjp(({ x }) => crossEntropy(x, labels, { ignoreIndex: 255 }), { x });
      assert.deepEqual(await valuesOf(value), [1000]);
      assert.deepEqual(
        (await valuesOf(pull(1).x)).map((slope) => slope + 0),
        [1, 0, -1, 0, 0, 0],
      );
    },
  },
  {
    title: 'a batch whose labels are all ignored has no gradient',
    inFloat16: true,
    async run(device, dtype) {
      const labels = device.tensor([-100], [1], 'int32');
      const { value, pull } = vjp(({ x }) => crossEntropy(x, labels, { labelSmoothing: 0.1 }), {
        x: device.zeros([1, 2], dtype),
      });
      assert.deepEqual(await valuesOf(value), [Number.NaN]);
      assert.deepEqual((await valuesOf(pull(1).x)).map(Math.abs), [0, 0]);
    },
  },
  {
    title: 'an empty batch leaves the running statistics, and has gradients of zero',
    inFloat16: true,
    async run(device, dtype) {
      const [mean, variance, weight, bias] = [1, 2, 3, 4].map((value) => device.tensor([value], [1], dtype));
      const x = device.zeros([0, 1, 2], dtype);
      const { value, pull } = vjp((affine) => batchNorm(x, mean, variance, { ...affine, training: true }), {
        weight,
        bias,
      });
      const results = [mean, variance, ...Object.values(pull(value))];
      assert.deepEqual(await Promise.all(results.map(valuesOf)), [[1], [2], [0], [0]]);
    },
  },
  {
    title: 'AdamW moves a weight whose gradient has a square that float16 cannot hold',
    inFloat16: true,
    async run(device, dtype) {
      const weight = device.tensor([1, 1], [2], dtype);
      const optimizer = adamW([weight], { lr: 0.25, weightDecay: 0 });
      optimizer.step([device.tensor([1e-4, 0], [2], dtype)]);
      assert.deepEqual(
        (await valuesOf(weight)).map((value) => value.toFixed(3)),
        ['0.750', '1.000'],
      );
    },
  },
];

const CHECKS: readonly Check[] = [...losses, ...batchNorms, ...trainings, ...fineTunings, ...stated];

export function checksIn(dtype: FloatDType): Check[] {
  return CHECKS.filter(({ inFloat16 }) => inFloat16 || dtype !== 'float16');
}
