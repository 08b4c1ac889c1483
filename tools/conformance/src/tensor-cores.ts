/**
 * A command that checks CUDA's tensor-core kernels. The suite misses many of them: it never asks for `tf32`, and few
 * of its layers fill a card. The expected results are the same card's in float32, which the suite does check.
 */
import { createDevice, type Device } from '@visionops/core';
import { cuda } from '@visionops/cuda';
import type { Recipe } from './cases/recipe.js';
import { forwardCall, gradientCall } from './cases/values.js';
import { expectEach, scaleOf, TOLERANCES } from './compare.js';
import { type Call, execute } from './execute.js';
import { type HostTensor, host, mapValues, valuesOf } from './host.js';

interface Layer {
  readonly name: 'conv2d' | 'deformableConv2d';
  /** Of one image, which is one tile's rows. */
  readonly pixels: number;
  readonly outputs: number;
}

/** With an image for each multiprocessor, these take every size of tile. */
const LAYERS: readonly Layer[] = [
  { name: 'conv2d', pixels: 128, outputs: 128 },
  { name: 'conv2d', pixels: 128, outputs: 64 },
  { name: 'conv2d', pixels: 128, outputs: 32 },
  { name: 'conv2d', pixels: 64, outputs: 64 },
  { name: 'deformableConv2d', pixels: 64, outputs: 128 },
  { name: 'deformableConv2d', pixels: 64, outputs: 64 },
];
const INPUTS = 16;
const WIDTH = 8;

function recipeOf({ name, pixels, outputs }: Layer, batch: number, dtype: Recipe['dtype']): Recipe {
  const image = (channels: number): number[] => [batch, channels, pixels / WIDTH, WIDTH];
  const deformation = name === 'conv2d' ? {} : { offset: image(2 * 9), mask: image(9) };
  const shapes = { x: image(INPUTS), weight: [outputs, INPUTS, 3, 3], ...deformation };
  const options = { padding: 1, weightLayout: 'OIHW' };
  return { name, dtype, shapes, options, want: mapValues(shapes, () => 'new'), seed: 1, smooth: true };
}

function widened(tensor: HostTensor): HostTensor {
  return host(tensor.shape, 'float32', valuesOf(tensor));
}

/** Both float16 and TF32 promise float16's accuracy. */
async function compare(tested: Device, plain: Device, call: Call): Promise<void> {
  const actual = await execute(tested, call);
  const expected = await execute(plain, { ...call, inputs: mapValues(call.inputs, widened) });
  for (const key in expected) {
    const limit = TOLERANCES.float16 * scaleOf(valuesOf(expected[key]));
    const isClose = (got: number, wanted: number): boolean => Math.abs(got - wanted) <= limit;
    expectEach(`${call.name}'s ${key}`, widened(actual[key]), expected[key], isClose);
  }
}

const [tested, plain] = [await createDevice(cuda({ tf32: true })), await createDevice(cuda())];
console.log('cuda', JSON.stringify(tested.info));
if (!tested.info.tf32) console.log('cuda: tf32 is skipped, since it needs compute capability 8.0');
const dtypes = tested.info.tf32 ? (['float16', 'float32'] as const) : (['float16'] as const);
const recipes = dtypes.flatMap((dtype) =>
  LAYERS.map((layer) => recipeOf(layer, Number(tested.info.multiprocessors), dtype)),
);
let failed = 0;
for (const recipe of recipes) {
  try {
    const forward = forwardCall(recipe);
    await compare(tested, plain, forward);
    await compare(tested, plain, gradientCall(recipe, forward, {}));
  } catch (error) {
    failed++;
    console.error(`FAILED ${JSON.stringify(recipe)}\n${(error as Error).message}`);
  }
}
await Promise.all([tested.close(), plain.close()]);
console.log(`cuda: ${recipes.length - failed} passed, ${failed} failed`);
if (failed > 0) process.exitCode = 1;
