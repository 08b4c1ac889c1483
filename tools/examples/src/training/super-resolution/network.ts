// A 2x super-resolution network, which learns what bicubic interpolation leaves out.
import { conv2d } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import type { Device } from '@visionops/core';
import { tensorNamed } from '@visionops/io';
import { randomNormal } from 'd3-random';
import { CHANNELS, crop, type Image, withMargin } from '../../demo/image.js';
import { type Batch, type Floats, fit, type Schedule, type Weights } from '../fit.js';
import { layout, orientations, toTensor, toValues, transform } from '../images.js';
import { halve, interpolate, SHARPNESS } from './bicubic.js';

const LAYERS = ['conv1', 'conv2', 'conv3', 'conv4'];
const FEATURES = 32;
/** No layer pads, so each uses up one pixel on every side. */
const MARGIN = LAYERS.length + 1;
const PATCH = 32;
const LEARNING_RATE = 3e-3;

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
    const weight = tensorNamed(weights, `${layer}.weight`);
    const bias = tensorNamed(weights, `${layer}.bias`);
    features = conv2d(features, weight, { layout, bias, activation: { leakyRelu: 0.2 } });
  }
  const residual = interpolate(x, MARGIN, SHARPNESS.pytorch);
  const up = tensorNamed(weights, 'up.weight');
  return conv2dTranspose(features, up, { layout, stride: 2, padding: 3, residual });
}

export function upscale(device: Device, weights: Weights, image: Image): Promise<Image> {
  return transform(device, withMargin(image, MARGIN), (x) => network(weights, x));
}

/** Teaches `weights` to restore random patches of `photo` from half their size. */
export async function train(
  device: Device,
  weights: Weights,
  photo: Image,
  random: () => number,
  schedule: Schedule,
): Promise<number[]> {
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
  function nextBatch(): Batch {
    const patches = smalls.map(randomPatch);
    const inputs = patches.map(({ input }) => input);
    const target = toValues(patches.map(({ target }) => target));
    return { predict: (weights) => network(weights, toTensor(device, inputs)), target };
  }
  return fit(weights, nextBatch, () => LEARNING_RATE, schedule);
}

function square(image: Image, left: number, top: number, side: number): Image {
  return crop(image, { left, top, width: side, height: side });
}
