import type { Layout } from '@visionops/core';
import type { TensorSpec } from '@visionops/core/operator';
import { backwardCall, type Call } from '../execute.js';
import { countOf, generate, type HostTensor, type HostTensors, host, mapValues, reorder } from '../host.js';
import { outputSpecs } from '../operators.js';
import { Random } from '../random.js';
import type { Recipe } from './recipe.js';

const WILD_VALUES = [Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, 3e9, -3e9, 1e30];

/** The whole range of the dtype, so that sums wrap. */
function integers({ shape, dtype }: TensorSpec, random: Random): HostTensor {
  if (dtype !== 'int64') return generate({ shape, dtype }, () => random.int32());
  const halves = Int32Array.from({ length: 2 * countOf(shape) }, () => random.int32());
  return { shape, dtype, data: new BigInt64Array(halves.buffer) };
}

function offset(random: Random, smooth: boolean): number {
  const whole = random.below(5) - 2;
  if (smooth) return whole + random.between(0.1, 0.9);
  const kind = random.below(100);
  if (kind < 1) return random.pick(WILD_VALUES);
  if (kind < 3) return random.pick([-1e-7, 1e-7, -1e-20]);
  if (kind < 15) return whole;
  return kind < 25 ? random.between(-20, 20) : random.between(-2, 2);
}

/** Mostly ordinary boxes, among tiny, reversed, overhanging and void ones. */
function box({ shapes, options }: Recipe, random: Random): number[] {
  const [batch, , height, width] = reorder(shapes.x, options.layout as Layout, 'NCHW');
  const kind = random.below(20);
  const side = (size: number): number[] => {
    const margin = kind < 4 ? size : 1;
    const start = random.between(-margin, size);
    const end = kind === 4 ? start + random.between(-3, 2) : random.between(start, size + margin);
    const corners = [start, end].map((at) => (kind % 3 === 0 ? Math.round(2 * at) / 2 : at));
    return corners.map((at) => at / ((options.spatialScale as number) || 1));
  };
  const [[left, right], [top, bottom]] = [side(width), side(height)];
  const values = [
    kind === 5 ? random.pick([-1, batch, -0.5]) : random.below(batch),
    left,
    top,
    right,
    bottom,
  ];
  return kind === 7 ? values.with(random.below(5), random.pick(WILD_VALUES)) : values;
}

function input(recipe: Recipe, key: string, random: Random): HostTensor {
  const { name, dtype, shapes, options, smooth = false } = recipe;
  const spec = { shape: shapes[key], dtype };
  if (dtype === 'int8' && (key === 'bias' || key === 'residual'))
    return integers({ ...spec, dtype: 'int32' }, random);
  if (dtype.startsWith('int')) return integers(spec, random);
  if (key === 'offset') return generate(spec, () => offset(random, smooth));
  if (key === 'rois') {
    const boxes = Array.from({ length: spec.shape[0] }, () => box(recipe, random));
    return host(spec.shape, dtype === 'float16' ? random.pick([dtype, 'float32']) : dtype, boxes.flat());
  }
  // A few levels only, so that maxima tie.
  if (name.startsWith('roiPool') && !smooth) return generate(spec, () => (random.below(40) - 30) / 7);
  // Sums near 1 keep activations off their flat parts, where they would hide an error.
  const [, ...perOutput] =
    key === 'weight' ? reorder(spec.shape, options.weightLayout as string, 'OIHW') : [];
  const reach = key === 'weight' ? 2 / Math.sqrt(countOf(perOutput)) : 1;
  return generate(spec, () => random.between(-reach, reach));
}

/** The forward call that a recipe describes. */
export function forwardCall(recipe: Recipe): Call {
  const random = new Random(recipe.seed);
  const inputs = mapValues(recipe.shapes, (_, key) => input(recipe, key, random));
  return { name: recipe.name, inputs, options: recipe.options };
}

/** The backward call that a recipe describes, given the forward's results where it needs them. */
export function gradientCall(recipe: Recipe, forward: Call, results: HostTensors): Call {
  const random = new Random(~recipe.seed);
  // Off centre, so that a lone bias gradient does not cancel to far less than its terms.
  const dy = generate(outputSpecs(forward.name, forward.inputs, forward.options).y, () =>
    random.between(-0.8, 1),
  );
  const call = backwardCall(forward, { ...results, dy }, {});
  const specs = outputSpecs(call.name, call.inputs, call.options);
  const want = mapValues(recipe.want, (mode, key) =>
    mode === 'add' ? { add: generate(specs[key], () => random.between(-1, 1)) } : mode,
  );
  return { ...call, want };
}
