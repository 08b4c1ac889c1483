/** Extreme shapes and values give the specified result. */
import { type Device, OpError } from '@visionops/core';
import { FAMILIES } from '../cases/families.js';
import { HOSTILE_SHAPES, hasHugeSize } from '../cases/hostile-shapes.js';
import type { Family, Recipe } from '../cases/recipe.js';
import { forwardCall, gradientCall } from '../cases/values.js';
import { expectClose, expectEach, expectResults } from '../compare.js';
import { type Call, execute, onReference } from '../execute.js';
import { generate, type HostTensor, type HostTensors, mapValues, valuesOf } from '../host.js';
import { Random } from '../random.js';
import { type Check, forRecipes } from './check.js';

const signed = (values: number[]): number[] => values.flatMap((value) => [value, -value]);
const NON_FINITE = [Number.NaN, ...signed([Number.POSITIVE_INFINITY])];
/** Zero, and denormals of float64, float32 and float16. */
const TINY = signed([0, 5e-324, 1e-45, 1e-39, 6e-8]);
/** Around the ends of float16, a box's reach, the integers and the floats. */
const HUGE = signed([65504, 2 ** 24, 2 ** 24 + 2, 2 ** 31 - 128, 2 ** 31, 2 ** 32, 2 ** 63, 3.4e38, 1.7e308]);

/** These say where to read or write, and every value of theirs has a specified result. */
const COORDINATES = ['offset', 'rois', 'argmax'];

type Comparison = (call: Call, actual: HostTensors, expected: HostTensors) => void;

/** Tests the forward call of a recipe, and then its backward call. */
async function bothWays(family: Family, recipe: Recipe, test: (call: Call) => Promise<void>): Promise<void> {
  const forward = forwardCall(recipe);
  await test(forward);
  if (!family.forwardOnly) await test(gradientCall(recipe, forward, await onReference(forward)));
}

/**
 * Huge steps and pads must be answered, as must every small tensor. A backend's own limits excuse it only from a
 * huge size, and then only with `TOO_LARGE`.
 */
async function expectAsReference(device: Device, call: Call, mayRefuse: boolean): Promise<void> {
  const actual = await execute(device, call).catch((error: unknown) => {
    if (!(mayRefuse && error instanceof OpError && error.code === 'TOO_LARGE')) throw error;
  });
  if (actual) expectResults(call.name, actual, await onReference(call));
}

function shapeCheck(family: Family): Check {
  const modest = { ...family, runs: 1, recipes: family.recipes.filter((recipe) => !hasHugeSize(recipe)) };
  return {
    title: `${family.name}: sizes of 0, 1 and nearly 2^31`,
    async run(device, sampling) {
      let drewModest = false;
      const test = (recipe: Recipe): Promise<void> => {
        drewModest ||= !hasHugeSize(recipe);
        return bothWays(family, recipe, (call) => expectAsReference(device, call, hasHugeSize(recipe)));
      };
      await forRecipes(family, 1, sampling, test);
      // A short run may have drawn nothing that the backend had to answer.
      if (!drewModest) await forRecipes(modest, 1, sampling, test);
    },
  };
}

/** `tensor` with about one element in `oneIn` taken from `values`. */
function sprinkled(tensor: HostTensor, values: readonly number[], oneIn: number, random: Random): HostTensor {
  const given = valuesOf(tensor);
  return generate(tensor, (i) => (random.below(oneIn) === 0 ? random.pick(values) : given[i]));
}

/** Every coordinate may be anything, and every other value may be a denormal. */
function withHostileCoordinates(call: Call, random: Random): Call {
  const inputs = mapValues(call.inputs, (tensor, key) => {
    if (key === 'y') return tensor;
    const wild = key === 'argmax' ? [...HUGE, 2 ** 31 - 1, -2, 0, 143] : [...NON_FINITE, ...TINY, ...HUGE];
    return sprinkled(tensor, COORDINATES.includes(key) ? wild : TINY, 4, random);
  });
  return { ...call, inputs };
}

/** One tensor of values gets a few that are not finite. An activation could hide where they spread. */
function withNonFinite(call: Call, random: Random): Call {
  const { y: _, ...inputs } = call.inputs;
  const key = random.pick(Object.keys(inputs).filter((name) => !COORDINATES.includes(name)));
  const invalid = sprinkled(inputs[key], NON_FINITE, Math.ceil(inputs[key].data.length / 3), random);
  return {
    ...call,
    inputs: { ...inputs, [key]: invalid },
    options: { ...call.options, activation: undefined },
  };
}

/**
 * A sum may be invalid where the reference's is not, from a Winograd tile or a product with padding. Every finite
 * one must be right, and the forward pass must lose no NaN or infinity.
 */
const rightOrInvalid: Comparison = ({ name, want }, actual, expected) => {
  for (const key in expected) {
    const [got, wanted] = [valuesOf(actual[key]), valuesOf(expected[key])];
    const excused = (i: number): boolean => !Number.isFinite(got[i]) || !Number.isFinite(wanted[i]);
    const rest = generate(actual[key], (i) => (excused(i) ? wanted[i] : got[i]));
    expectClose(name, key, rest, expected[key]);
    if (want) continue;
    const kept = (value: number, specified: number): boolean =>
      Number.isFinite(specified) || !Number.isFinite(value);
    expectEach(`${name}'s ${key}`, actual[key], expected[key], kept);
  }
};

const asSpecified: Comparison = ({ name }, actual, expected) => expectResults(name, actual, expected);

function valueCheck(
  family: Family,
  title: string,
  change: (call: Call, random: Random) => Call,
  compare: Comparison,
): Check {
  return {
    title: `${family.name}: ${title}`,
    run: (device, sampling) =>
      forRecipes({ ...family, title }, 0.2, sampling, (recipe) => {
        const random = new Random(recipe.seed + 1);
        return bothWays(family, recipe, async (ordinary) => {
          const call = change(ordinary, random);
          compare(call, await execute(device, call), await onReference(call));
        });
      }),
  };
}

export const HOSTILE_CHECKS: readonly Check[] = [
  ...HOSTILE_SHAPES.map(shapeCheck),
  ...FAMILIES.filter(({ title, name }) => title.startsWith('small') && name !== 'roiPool').flatMap(
    (family) => [
      valueCheck(family, 'denormals and wild coordinates', withHostileCoordinates, asSpecified),
      valueCheck(
        family,
        'NaN and infinities',
        withNonFinite,
        /^(roiPool|temporalShift)/.test(family.name) ? asSpecified : rightOrInvalid,
      ),
    ],
  ),
];
