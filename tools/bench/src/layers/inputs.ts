import type { DType } from '@visionops/core';
import type { Pass } from '../contenders/contender.js';
import { type HostTensor, type HostTensors, hostTensor, isFloat, numbersOf } from '../host-tensor.js';
import { type Layer, outputShape, product, type RoiLayer } from './layer.js';

const SMALLEST_BOX = 32;
const LARGEST_BOX = 800;
const OFFSET_DEVIATION = 2;
/** The least normal float32 is about 1.2e-38. */
const DENORMAL_FACTOR = 1e-39;

/** xorshift32: the same numbers in [0, 1) on every machine. */
export class Random {
  readonly #state: Int32Array;

  constructor(seed: number = 0) {
    // An odd multiplier sets neighbouring seeds far apart.
    this.#state = Int32Array.of(0x2545f491 ^ Math.imul(seed, 0x9e3779b1));
  }

  next(): number {
    let state = this.#state[0];
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    this.#state[0] = state;
    return (state >>> 8) / 2 ** 24;
  }

  uniform(shape: readonly number[], low: number, high: number, dtype?: DType): HostTensor {
    const values = new Float32Array(product(shape));
    for (let i = 0; i < values.length; i++) values[i] = low + (high - low) * this.next();
    return hostTensor(values, shape, dtype);
  }

  logUniform(low: number, high: number): number {
    return low * (high / low) ** this.next();
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
  }
}

function boxes(layer: RoiLayer, random: Random, dtype: DType): HostTensor {
  const [batch, , rows, columns] = layer.input;
  const [imageHeight, imageWidth] = [rows, columns].map((size) => size / layer.options.spatialScale);
  const values = Array.from({ length: layer.boxes }, (_, box) => {
    const side = random.logUniform(SMALLEST_BOX, Math.min(LARGEST_BOX, imageHeight, imageWidth));
    const stretch = Math.sqrt(random.logUniform(0.5, 2));
    const width = Math.min(side * stretch, imageWidth);
    const height = Math.min(side / stretch, imageHeight);
    const left = random.next() * (imageWidth - width);
    const top = random.next() * (imageHeight - height);
    return [Math.floor((box * batch) / layer.boxes), left, top, left + width, top + height];
  });
  return hostTensor(
    new Float32Array(values.flat()),
    [layer.boxes, 5],
    dtype === 'float16' ? 'float32' : dtype,
  );
}

/**
 * Odd multiples of 1/128. The offset's gradient jumps at whole positions, and a peer that adds positions in
 * float32 would round a few unrestricted offsets across one.
 */
function offsets(shape: readonly number[], random: Random, dtype: DType): HostTensor {
  const draw = (): number => (Math.floor(random.normal() * OFFSET_DEVIATION * 64) + 0.5) / 64;
  return hostTensor(new Float32Array(product(shape)).map(draw), shape, dtype);
}

function pruned(weight: HostTensor, random: Random): HostTensor {
  const decay = (value: number): number => (random.next() < 0.5 ? value * DENORMAL_FACTOR : value);
  return hostTensor(Float32Array.from(numbersOf(weight), decay), weight.shape, weight.dtype);
}

/** The seeded NCHW inputs of one pass of a layer, named as in the public functions. */
export function makeInputs(layer: Layer, pass: Pass, dtype: DType): HostTensors {
  const random = new Random();
  const limit = isFloat(dtype) ? 1 : 100;
  const signed = (shape: readonly number[], scale = 1, type = dtype): HostTensor =>
    random.uniform(shape, -limit * scale, limit * scale, type);
  const output = outputShape(layer);
  const inputs: Record<string, HostTensor> = { x: signed(layer.input) };
  if ('boxes' in layer) inputs.rois = boxes(layer, random, dtype);
  if ('weight' in layer) {
    inputs.weight = signed(layer.weight, isFloat(dtype) ? product(layer.weight.slice(1)) ** -0.5 : 1);
    if (layer.weights === 'denormal') inputs.weight = pruned(inputs.weight, random);
    if (layer.hasBias) inputs.bias = signed([output[1]], 1, dtype === 'int8' ? 'int32' : dtype);
  }
  if (layer.op === 'deformableConv2d') {
    const [batch, , height, width] = output;
    const taps = (layer.options.deformableGroups ?? 1) * product(layer.weight.slice(2));
    inputs.offset = offsets([batch, 2 * taps, height, width], random, dtype);
    inputs.mask = random.uniform([batch, taps, height, width], 0, 1, dtype);
  }
  if (pass === 'backward') inputs.dy = signed(output);
  return inputs;
}

/** The inputs whose gradients training needs. */
export function gradientNames(layer: Layer, inputs: HostTensors): string[] {
  const isFirst = 'weight' in layer && layer.isFirst;
  const fixed = ['dy', 'rois', ...(isFirst ? ['x'] : [])];
  return Object.keys(inputs).filter((name) => !fixed.includes(name));
}
