// A 2x super-resolution network, which learns what bicubic interpolation leaves out.
import { conv2d } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import type { Device } from '@visionops/core';
import { tensorNamed } from '@visionops/io';
import { slice } from '@visionops/rearrange';
import { resize } from '@visionops/resample';
import { mseLoss } from '@visionops/train';
import { randomNormal } from 'd3-random';
import { CHANNELS, crop, type Image, withMargin } from '../../demo/image.js';
import { type Floats, fit, type Schedule, type Weights } from '../fit.js';
import { layout, orientations, toTensor, transform } from '../images.js';

const LAYERS = ['conv1', 'conv2', 'conv3', 'conv4'];
const FEATURES = 32;
/** No layer pads, so each uses up one pixel on every side. */
const MARGIN = LAYERS.length + 1;
const PATCH = 32;
const LEARNING_RATE = 3e-3;

/** With `antialias` the kernel is Pillow's, and otherwise PyTorch's. */
export function bicubic(x: Floats, scaleFactor: number, antialias: boolean): Floats {
  return resize(x, { layout, scaleFactor, mode: 'bicubic', antialias });
}

/** How super-resolution benchmarks make their inputs. */
export function halve(device: Device, image: Image): Promise<Image> {
  return transform(device, image, (x) => bicubic(x, 1 / 2, true));
}

/** He's initialisation, and a last layer of zeros: before training, the network is bicubic. */
export function initialWeights(device: Device, random: () => number): Weights {
  const weights: Record<string, Floats> = { 'up.weight': device.zeros([FEATURES, CHANNELS, 4, 4]) };
  for (const [i, layer] of LAYERS.entries()) {
    const inputs = i === 0 ? CHANNELS : FEATURES;
    const normal = randomNormal.source(random)(0, Math.sqrt(2 / (9 * inputs)));
    const values = Float32Array.from({ length: FEATURES * inputs * 9 }, () => normal());
    weights[`${layer}.weight`] = device.tensor(values, [FEATURES, inputs, 3, 3]);
    weights[`${layer}.bias`] = device.zeros([FEATURES]);
  }
  return weights;
}

function network(weights: Weights, x: Floats): Floats {
  let features = x;
  for (const layer of LAYERS) {
    const [weight, bias] = ['weight', 'bias'].map((name) => tensorNamed(weights, `${layer}.${name}`));
    features = conv2d(features, weight, { layout, bias, activation: { leakyRelu: 0.2 } });
  }
  const edge = 2 * MARGIN;
  const residual = slice(bicubic(x, 2, false), { axis: [1, 2], start: [edge, edge], end: [-edge, -edge] });
  const up = tensorNamed(weights, 'up.weight');
  return conv2dTranspose(features, up, { layout, stride: 2, padding: 3, residual });
}

export function upscale(device: Device, weights: Weights, image: Image): Promise<Image> {
  return transform(device, withMargin(image, MARGIN), (x) => network(weights, x));
}

/** Teaches `weights` to restore random patches of `photo` from half their size. */
export async function train(
  weights: Weights,
  photo: Image,
  random: () => number,
  schedule: Schedule,
): Promise<number[]> {
  const { device } = schedule;
  // From one orientation, the network learns the direction of the photo's grain and draws it everywhere.
  const larges = await orientations(photo);
  const smalls = await Promise.all(larges.map((large) => halve(device, large)));

  function randomPatch(small: Image, i: number): { input: Image; target: Image } {
    const [left, top] = [small.width, small.height].map((size) => Math.floor(random() * (size - PATCH + 1)));
    return {
      input: square(small, left - MARGIN, top - MARGIN, PATCH + 2 * MARGIN),
      target: square(larges[i], 2 * left, 2 * top, 2 * PATCH),
    };
  }
  function lossOf(weights: Weights): Floats {
    const patches = smalls.map(randomPatch);
    const [x, target] = (['input', 'target'] as const).map((part) =>
      toTensor(
        device,
        patches.map((patch) => patch[part]),
      ),
    );
    return mseLoss(network(weights, x), target);
  }
  return fit(weights, lossOf, LEARNING_RATE, schedule);
}

function square(image: Image, left: number, top: number, side: number): Image {
  return crop(image, { left, top, width: side, height: side });
}
