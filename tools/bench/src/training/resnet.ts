/** A training step of torchvision's ResNet-18, under its names. */
import { vjp } from '@visionops/autograd';
import { conv2d } from '@visionops/conv2d';
import type { Device, Layout, Tensor } from '@visionops/core';
import { add, relu } from '@visionops/elementwise';
import { linear } from '@visionops/matmul';
import { batchNorm } from '@visionops/normalization';
import { adaptiveAvgPool2d, maxPool2d } from '@visionops/pooling';
import { adamW, crossEntropy, sgd } from '@visionops/train';
import type { Runner } from '../contenders/contender.js';
import { deviceRunner } from '../contenders/ours.js';
import { disposeAll, download, upload } from '../device.js';
import { type HostTensor, type HostTensors, hostTensor, inLayout } from '../host-tensor.js';
import { Random } from '../layers/inputs.js';

type Floats = Tensor<'float32'>;
type Named = Readonly<Record<string, Floats>>;

/** torch_training.py has the same. The rate is low, so that one batch is not learnt by heart while it is timed. */
export const OPTIMIZERS = {
  SGD: (parameters: Named) => sgd(parameters, { lr: 1e-3, momentum: 0.9, weightDecay: 1e-4 }),
  AdamW: (parameters: Named) => adamW(parameters, { lr: 1e-5 }),
};

export interface TrainingJob {
  readonly optimizer: keyof typeof OPTIMIZERS;
  readonly layout: Layout;
  readonly parameters: HostTensors;
  /** `x`, in NCHW, and `labels`. */
  readonly batch: HostTensors;
}

const WIDTHS = [64, 128, 256, 512];
const CLASSES = 1000;

const BLOCKS = WIDTHS.flatMap((width, stage) =>
  [0, 1].map((index) => {
    const stride = stage > 0 && index === 0 ? 2 : 1;
    return { name: `layer${stage + 1}.${index}`, stride, inputs: width / stride, width };
  }),
);

export function randomProblem(images: number, size: number): Pick<TrainingJob, 'parameters' | 'batch'> {
  const random = new Random();
  const parameters: Record<string, HostTensor> = {};
  const layer = (conv: string, norm: string, inputs: number, width: number, side: number): void => {
    const bound = Math.sqrt(6 / (width * side * side));
    parameters[`${conv}.weight`] = random.uniform([width, inputs, side, side], -bound, bound);
    parameters[`${norm}.weight`] = random.uniform([width], 0.5, 1.5);
    parameters[`${norm}.bias`] = random.uniform([width], -0.1, 0.1);
  };
  layer('conv1', 'bn1', 3, WIDTHS[0], 7);
  for (const { name, stride, inputs, width } of BLOCKS) {
    layer(`${name}.conv1`, `${name}.bn1`, inputs, width, 3);
    layer(`${name}.conv2`, `${name}.bn2`, width, width, 3);
    if (stride > 1) layer(`${name}.downsample.0`, `${name}.downsample.1`, inputs, width, 1);
  }
  parameters['fc.weight'] = random.uniform([CLASSES, WIDTHS[3]], -0.04, 0.04);
  parameters['fc.bias'] = random.uniform([CLASSES], -0.04, 0.04);
  const x = random.uniform([images, 3, size, size], -2, 2);
  return { parameters, batch: { x, labels: random.uniform([images], 0, CLASSES, 'int64') } };
}

function resnet18(parameters: Named, statistics: Named, image: Floats, layout: Layout): Floats {
  const layer = (x: Floats, conv: string, norm: string, stride = 1): Floats => {
    const weight = parameters[`${conv}.weight`];
    const y = conv2d(x, weight, { layout, stride, padding: weight.shape[2] >> 1 });
    const affine = { weight: parameters[`${norm}.weight`], bias: parameters[`${norm}.bias`] };
    const [mean, variance] = [statistics[`${norm}.running_mean`], statistics[`${norm}.running_var`]];
    return batchNorm(y, mean, variance, { ...affine, layout, training: true });
  };
  let x = maxPool2d(relu(layer(image, 'conv1', 'bn1', 2)), { layout, kernelSize: 3, stride: 2, padding: 1 });
  for (const { name, stride } of BLOCKS) {
    const inner = relu(layer(x, `${name}.conv1`, `${name}.bn1`, stride));
    const shortcut = stride > 1 ? layer(x, `${name}.downsample.0`, `${name}.downsample.1`, stride) : x;
    x = relu(add(layer(inner, `${name}.conv2`, `${name}.bn2`), shortcut));
  }
  const features = adaptiveAvgPool2d(x, { layout, outputSize: 1 }).reshape([x.shape[0], -1]);
  return linear(features, parameters['fc.weight'], { bias: parameters['fc.bias'] });
}

function initialStatistics(parameters: HostTensors): HostTensors {
  const norms = Object.entries(parameters).filter(
    ([name, { shape }]) => name.endsWith('weight') && shape.length === 1,
  );
  return Object.fromEntries(
    norms.flatMap(([name, { shape }]) => [
      [name.replace('weight', 'running_mean'), hostTensor(new Float32Array(shape[0]), shape)],
      [name.replace('weight', 'running_var'), hostTensor(new Float32Array(shape[0]).fill(1), shape)],
    ]),
  );
}

/** Its `results` take two steps, and give their losses. The second depends on every gradient and update. */
export function trainingRunner(device: Device, job: TrainingJob): Runner {
  const parameters = upload(device, job.parameters) as Named;
  const statistics = upload(device, initialStatistics(job.parameters)) as Named;
  const batch = upload(device, inLayout(job.layout, job.batch));
  const optimizer = OPTIMIZERS[job.optimizer](parameters);
  const lossOf = (weights: Named): Floats =>
    crossEntropy(
      resnet18(weights, statistics, batch.x as Floats, job.layout),
      batch.labels as Tensor as Tensor<'int64'>,
    );
  const step = (): Floats =>
    device.scope(() => {
      const { value, pull } = vjp(lossOf, parameters);
      optimizer.step(pull(1));
      return value;
    });
  return {
    time: deviceRunner(device, () => ({ loss: step() }), {}).time,
    results: () => download({ 'the first loss': step(), 'the second loss': step() }),
    async dispose() {
      optimizer.dispose();
      for (const tensors of [parameters, statistics, batch]) disposeAll(tensors);
    },
  };
}
