/** Random layers of the kinds that real networks have. A case's number is its seed, so it is the same everywhere. */
import { Random } from './inputs.js';
import {
  align,
  conv,
  deformable,
  forwardFlops,
  type Layer,
  outputShape,
  pool,
  product,
  type Sizes,
  shift,
  transposed,
} from './layer.js';
import type { SelectedLayer } from './sets.js';

type Two = readonly [number, number];

/** They keep a case under a second or so. torchvision's deformable gradients are ten times as slow as the rest. */
const MOST = { elements: 2 ** 21, flops: 1e9, deformableFlops: 2e8 };
/** Below this, only the cost of a call would be timed. */
const LEAST = { elements: 2 ** 14, flops: 2e6 };

const FEW_CHANNELS = [1, 2, 3, 4, 6, 8, 12];
const ODD_CHANNELS = [17, 19, 21, 27, 33, 58, 85, 116, 130, 255, 258, 514];
const USUAL_CHANNELS = [16, 24, 32, 40, 48, 64, 96, 128, 160, 192, 256, 320, 512, 960, 1024];

/** An entry that is listed twice is drawn twice as often. */
function pick<Choice>(random: Random, choices: readonly Choice[]): Choice {
  return choices[Math.floor(random.next() * choices.length)];
}

function between(random: Random, low: number, high: number): number {
  return Math.round(random.logUniform(low, high));
}

function channels(random: Random): number {
  return pick(random, pick(random, [FEW_CHANNELS, ODD_CHANNELS, USUAL_CHANNELS, USUAL_CHANNELS]));
}

function batch(random: Random): number {
  return pick(random, [1, 1, 1, 1, 2, 4, 8, 32]);
}

/** Tiny, a signal, a line of text, or a picture. */
function image(random: Random): Two {
  const side = between(random, 10, 320);
  const picture: Two = [side, pick(random, [side, between(random, side, 2 * side)])];
  const tiny = between(random, 1, 8);
  const signal: Two = [1, between(random, 64, 16000)];
  const text: Two = [between(random, 2, 12), between(random, 40, 400)];
  return pick(random, [[tiny, tiny], signal, text, picture, picture, picture, picture]);
}

/** The channels of one group, in and out. */
function grouping(random: Random): { groups: number; from: number; to: number } {
  const dense = { groups: 1, from: channels(random), to: channels(random) };
  const depthwise = { groups: channels(random), from: 1, to: pick(random, [1, 1, 1, 2]) };
  const from = pick(random, [2, 4, 8, 16, 24, 30, 64]);
  const grouped = { groups: pick(random, [2, 3, 4, 8, 32]), from, to: from * pick(random, [1, 1, 2]) };
  return pick(random, [dense, dense, dense, dense, depthwise, grouped]);
}

/** A signal has a window along its length alone. */
function along([height]: Two, size: number, neutral = 1): Two {
  return [height === 1 ? neutral : size, size];
}

function plainLayer(random: Random, name: string): Layer {
  const { groups, from, to } = grouping(random);
  const size = image(random);
  const long = size[0] === 1 ? [15, 41] : [];
  const side = pick(random, [1, 1, 1, 2, 3, 3, 3, 3, 4, 5, 7, 9, 11, 16, ...long]);
  const square = along(size, side);
  const kernel = pick<Two>(random, [square, square, square, square, [1, side], [square[0], 1]]);
  const step = side % 2 === 0 ? pick(random, [side, side / 2]) : pick(random, [1, 1, 1, 2, side > 5 ? 4 : 1]);
  const dilation = step === 1 && side <= 5 && side > 1 ? pick(random, [1, 1, 1, 2, 3, 6]) : 1;
  const [top, left] = kernel.map((taps) => dilation * Math.floor((taps - 1) / 2));
  const padding = pick<Two>(random, [
    [top, left],
    [top, left],
    [0, 0],
  ]);
  const details = { stride: along(size, step), padding, dilation, groups, hasBias: random.next() < 0.5 };
  return conv(name, [batch(random), groups * from, ...size], [groups * to, from, ...kernel], details);
}

function transposedLayer(random: Random, name: string): Layer {
  const { groups, from, to } = grouping(random);
  const size = image(random);
  const step = pick(random, [1, 2, 2, 2, 2, 3, 4, 8, ...(size[0] === 1 ? [5, 64, 256] : [])]);
  const side =
    step === 1 ? pick(random, [3, 4, 5]) : pick(random, [step, step + 1, 2 * step, 2 * step, 2 * step + 1]);
  const padding = along(size, Math.floor((side - step) / 2), 0);
  const details = { stride: along(size, step), padding, groups, hasBias: random.next() < 0.5 };
  return transposed(
    name,
    [batch(random), groups * from, ...size],
    [groups * from, to, ...along(size, side)],
    details,
  );
}

function deformableLayer(random: Random, name: string): Layer {
  const { groups, from, to } = grouping(random);
  const side = pick(random, [1, 3, 3, 3, 3, 5, 7]);
  const dilation = pick(random, [1, 1, 1, 2]);
  const divisors = [1, 1, 1, 2, 4, 8, 16].filter((count) => (groups * from) % count === 0);
  return deformable(name, [batch(random), groups * from, ...image(random)], [groups * to, from, side, side], {
    stride: pick(random, [1, 1, 1, 2]),
    padding: (dilation * (side - 1)) / 2,
    dilation,
    groups,
    deformableGroups: pick(random, divisors),
    hasBias: random.next() < 0.5,
  });
}

function roiLayer(random: Random, name: string): Layer {
  const input: Sizes = [
    pick(random, [1, 1, 2, 4]),
    channels(random),
    between(random, 8, 200),
    between(random, 8, 300),
  ];
  const boxes = between(random, 1, 1000);
  const options = {
    outputSize: pick(random, [1, 2, 6, 7, 7, 7, 14, 14, 28]),
    spatialScale: pick(random, [1 / 4, 1 / 8, 1 / 16, 1 / 32]),
  };
  if (random.next() < 0.5) return pool(name, input, boxes, options);
  return align(name, input, boxes, { ...options, samplingRatio: pick(random, [0, 0, 1, 2, 2, 4]) });
}

function shiftLayer(random: Random, name: string): Layer {
  const segments = pick(random, [3, 4, 8, 16]);
  const input: Sizes = [segments * pick(random, [1, 1, 2, 4]), channels(random), ...image(random)];
  return shift(name, input, { segments, shiftRatio: pick(random, [0.125, 0.25]) });
}

/** Without padding, a window may not fit its image. With a long stride, a result may not fit a tensor. */
function hasOutput(layer: Layer): boolean {
  if (layer.op === 'conv2dTranspose')
    return product(layer.input) * product(layer.options.stride as Two) * layer.weight[1] < 2 ** 31;
  if (layer.op !== 'conv2d') return true;
  const { dilation, padding } = layer.options;
  const spans = layer.weight.slice(2).map((taps) => (dilation as number) * (taps - 1) + 1);
  return spans.every((span, axis) => span <= layer.input[2 + axis] + 2 * (padding as Two)[axis]);
}

function isWorthTiming(layer: Layer): boolean {
  const output = outputShape(layer);
  const sizes = [layer.input, output].map(product);
  if (!('weight' in layer))
    return Math.max(...sizes) >= LEAST.elements && Math.max(...sizes) <= MOST.elements;
  const isDeformable = layer.op === 'deformableConv2d';
  const samples = isDeformable
    ? (product(output) / output[1]) * layer.input[1] * product(layer.weight.slice(2))
    : 0;
  const flops = forwardFlops(layer);
  if (flops < LEAST.flops || flops > (isDeformable ? MOST.deformableFlops : MOST.flops)) return false;
  return Math.max(...sizes, product(layer.weight), samples) <= MOST.elements;
}

const KINDS = [
  ...Array<typeof plainLayer>(8).fill(plainLayer),
  ...Array<typeof plainLayer>(4).fill(transposedLayer),
  ...[deformableLayer, deformableLayer, roiLayer, roiLayer, roiLayer, shiftLayer],
];

function sweptLayer(seed: number): Layer {
  const random = new Random(seed);
  const draw = pick(random, KINDS);
  for (;;) {
    const layer = draw(random, String(seed));
    if (hasOutput(layer) && isWorthTiming(layer)) return layer;
  }
}

export function sweptLayers(seeds: readonly number[]): SelectedLayer[] {
  return seeds.map((seed) => ({ set: 'sweep', layer: sweptLayer(seed) }));
}
