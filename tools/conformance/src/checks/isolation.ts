/** A NaN or an infinity reaches every output whose window holds it, and no other image. */
import type { Device } from '@visionops/core';
import { CONVOLUTION_FAMILIES } from '../cases/convolution-families.js';
import type { Recipe } from '../cases/recipe.js';
import { forwardCall, gradientCall } from '../cases/values.js';
import { expectClose, expectEach } from '../compare.js';
import { type Call, execute, onReference } from '../execute.js';
import { generate, type HostTensor, host, mapValues, valuesOf } from '../host.js';
import { Random } from '../random.js';
import { type Check, forRecipes } from './check.js';

function middleImage(tensor: HostTensor): HostTensor {
  const size = tensor.data.length / 3;
  return host(tensor.shape.slice(1), tensor.dtype, valuesOf(tensor).subarray(size, 2 * size));
}

/** Spoils all of the first of three images, and one element of the last. */
async function expectContained(
  device: Device,
  call: Call,
  source: string,
  result: string,
  random: Random,
): Promise<void> {
  const values = valuesOf(call.inputs[source]);
  const size = values.length / 3;
  // An activation may turn an infinity into an ordinary number.
  const spoiler = call.options.activation ? Number.NaN : random.pick([Number.NaN, Number.POSITIVE_INFINITY]);
  values.fill(Number.NaN, 0, size)[2 * size + random.below(size)] = spoiler;
  const invalid = {
    ...call,
    inputs: { ...call.inputs, [source]: generate(call.inputs[source], (i) => values[i]) },
  };
  const actual = (await execute(device, invalid))[result];
  const expected = (await onReference(invalid))[result];
  expectClose(call.name, `${result} between two invalid images`, middleImage(actual), middleImage(expected));
  if (call.want) return;
  const reached = (got: number, wanted: number): boolean => Number.isFinite(wanted) || !Number.isFinite(got);
  expectEach(`${call.name}'s ${result} around ${spoiler}`, actual, expected, reached);
}

async function isolation(device: Device, given: Recipe): Promise<void> {
  const shapes = mapValues(given.shapes, (shape, key) =>
    key === 'weight' || key === 'bias' ? shape : shape.with(0, 3),
  );
  // Smooth offsets give every corner of a sample some weight.
  const recipe: Recipe = { ...given, shapes, smooth: true, want: { x: 'new' } };
  const random = new Random(recipe.seed + 1);
  const forward = forwardCall(recipe);
  await expectContained(device, forward, 'x', 'y', random);
  const bare = { ...forward, options: { ...forward.options, activation: undefined } };
  await expectContained(device, gradientCall(recipe, bare, {}), 'dy', 'x', random);
}

const TITLES = ['small, every option', 'dense', '1x1', 'depthwise', 'narrow groups', '3x3, wide'];

export const ISOLATION_CHECKS: readonly Check[] = CONVOLUTION_FAMILIES.filter(({ title }) =>
  TITLES.includes(title),
).map((family) => ({
  title: `${family.name}: ${family.title}`,
  run: (device, sampling) => forRecipes(family, 0.125, sampling, (recipe) => isolation(device, recipe)),
}));
