import { FAMILIES } from '../cases/families.js';
import type { Family, Recipe } from '../cases/recipe.js';
import { forwardCall, gradientCall } from '../cases/values.js';
import { expectResults } from '../compare.js';
import { type Call, execute, onReference } from '../execute.js';
import type { HostTensors } from '../host.js';
import { backwardOf } from '../operators.js';
import { type Check, forRecipes } from './check.js';

const MAX_REMEMBERED_BYTES = 400e6;

/** The reference takes most of the time, and several builds of a backend meet the same cases. */
const remembered = new Map<string, HostTensors>();
let rememberedBytes = 0;

async function expected(recipe: Recipe, call: Call): Promise<HostTensors> {
  const key = call.name + JSON.stringify(recipe);
  const results = remembered.get(key) ?? (await onReference(call));
  if (!remembered.has(key) && rememberedBytes < MAX_REMEMBERED_BYTES) {
    remembered.set(key, results);
    for (const { data } of Object.values(results)) rememberedBytes += data.byteLength;
  }
  return results;
}

/** Both sides differentiate from the reference's y, so that rounding cannot put them on two sides of a kink. */
async function gradients(recipe: Recipe): Promise<Call> {
  const forward = forwardCall(recipe);
  const needsResults = recipe.options.activation || recipe.name === 'roiPoolWithArgmax';
  return gradientCall(recipe, forward, needsResults ? await expected(recipe, forward) : {});
}

function agreement(title: string, family: Family, callOf: (recipe: Recipe) => Call | Promise<Call>): Check {
  return {
    title: `${title}: ${family.title}`,
    run: (device, sampling) =>
      forRecipes(family, 1, sampling, async (recipe) => {
        const call = await callOf(recipe);
        expectResults(call.name, await execute(device, call), await expected(recipe, call));
      }),
  };
}

export const PROPERTY_CHECKS: readonly Check[] = FAMILIES.flatMap((family) => [
  agreement(family.name, family, forwardCall),
  ...(family.forwardOnly ? [] : [agreement(backwardOf(family.name), family, gradients)]),
]);
