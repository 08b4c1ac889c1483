/** Gradients against the backend's own forward pass, in float64, with no reference involved. */
import type { Device } from '@visionops/core';
import { FAMILIES } from '../cases/families.js';
import type { Recipe } from '../cases/recipe.js';
import { forwardCall, gradientCall } from '../cases/values.js';
import { ensure, scaleOf, TOLERANCES } from '../compare.js';
import { type Call, execute } from '../execute.js';
import { generate, type HostTensor, type HostTensors, mapValues, valuesOf } from '../host.js';
import { Random } from '../random.js';
import { type Check, forRecipes } from './check.js';

const STEP = 1e-6;
/** A central difference divides the forward's rounding errors by the step. */
const DIFFERENCE_TOLERANCE = 1e-7;

interface Differentiated {
  readonly forward: Call;
  readonly y: HostTensor;
  readonly dy: HostTensor;
  readonly gradients: HostTensors;
}

function dot(a: HostTensor, b: HostTensor): number {
  const right = valuesOf(b);
  return valuesOf(a).reduce((sum, value, i) => sum + value * right[i], 0);
}

/** How far `dot(computed, given)` moves when each computed element is off by the largest one. */
function sensitivity(computed: HostTensor, given: HostTensor): number {
  return scaleOf(valuesOf(computed)) * valuesOf(given).reduce((sum, value) => sum + Math.abs(value), 0);
}

async function differentiate(device: Device, given: Recipe, activation?: string): Promise<Differentiated> {
  const { rois: _, ...inputs } = given.shapes;
  const want = mapValues(inputs, () => 'new' as const);
  const recipe: Recipe = {
    ...given,
    dtype: 'float64',
    smooth: true,
    want,
    options: { ...given.options, activation },
  };
  const forward = forwardCall(recipe);
  const results = await execute(device, forward);
  const backward = gradientCall(recipe, forward, results);
  return { forward, y: results.y, dy: backward.inputs.dy, gradients: await execute(device, backward) };
}

async function finiteDifferences(device: Device, recipe: Recipe): Promise<void> {
  const activation = recipe.options.activation ? 'sigmoid' : undefined;
  const { forward, y, dy, gradients } = await differentiate(device, recipe, activation);
  const random = new Random(recipe.seed + 1);
  for (const [key, gradient] of Object.entries(gradients)) {
    const direction = generate(gradient, () => random.between(-1, 1));
    const [start, along] = [valuesOf(forward.inputs[key]), valuesOf(direction)];
    const lossAt = async (step: number): Promise<number> => {
      const inputs = { ...forward.inputs, [key]: generate(gradient, (i) => start[i] + step * along[i]) };
      return dot((await execute(device, { ...forward, inputs })).y, dy);
    };
    const measured = ((await lossAt(STEP)) - (await lossAt(-STEP))) / (2 * STEP);
    const computed = dot(gradient, direction);
    const close = Math.abs(measured - computed) <= DIFFERENCE_TOLERANCE * sensitivity(y, dy);
    ensure(close, `the slope along ${key} is ${measured}, but its gradient gives ${computed}`);
  }
}

/** Without an epilogue, y is proportional to each input but the offset: <y, dy> = <input, its gradient>. */
async function adjointIdentity(device: Device, recipe: Recipe): Promise<void> {
  const { bias: _bias, residual: _residual, ...shapes } = recipe.shapes;
  const { forward, y, dy, gradients } = await differentiate(device, { ...recipe, shapes });
  const { offset: _offset, ...linear } = gradients;
  for (const [key, gradient] of Object.entries(linear)) {
    const input = forward.inputs[key];
    const [left, right] = [dot(y, dy), dot(gradient, input)];
    const limit = TOLERANCES.float64 * (sensitivity(y, dy) + sensitivity(gradient, input));
    ensure(Math.abs(left - right) <= limit, `<y, dy> is ${left}, but <${key}, d${key}> is ${right}`);
  }
}

export const DERIVATIVE_CHECKS: readonly Check[] = FAMILIES.filter(
  ({ title, forwardOnly }) => title.startsWith('small') && !forwardOnly,
).flatMap((family) =>
  Object.entries({ 'finite differences': finiteDifferences, 'adjoint identity': adjointIdentity }).map(
    ([title, test]): Check => ({
      title: `${family.name}: ${title}`,
      needs64Bits: true,
      needsFloat64: true,
      run: (device, sampling) => forRecipes(family, 0.25, sampling, (recipe) => test(device, recipe)),
    }),
  ),
);
