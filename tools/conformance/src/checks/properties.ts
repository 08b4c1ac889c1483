import { expectAccurate } from '../accuracy.js';
import { FAMILIES } from '../cases/families.js';
import type { Family, Recipe } from '../cases/recipe.js';
import { forwardCall, gradientCall } from '../cases/values.js';
import { type Call, execute, onReference } from '../execute.js';
import { backwardOf } from '../operators.js';
import { type Check, forRecipes } from './check.js';

/** Both sides differentiate from the reference's y, so that rounding cannot put them on two sides of a kink. */
async function gradients(recipe: Recipe): Promise<Call> {
  const forward = forwardCall(recipe);
  const needsResults = recipe.options.activation || recipe.name === 'roiPoolWithArgmax';
  return gradientCall(recipe, forward, needsResults ? await onReference(forward) : {});
}

function agreement(title: string, family: Family, callOf: (recipe: Recipe) => Call | Promise<Call>): Check {
  return {
    title: `${title}: ${family.title}`,
    run: (device, sampling) =>
      forRecipes(family, 1, sampling, async (recipe) => {
        const call = await callOf(recipe);
        await expectAccurate(call, await execute(device, call));
      }),
  };
}

export const PROPERTY_CHECKS: readonly Check[] = FAMILIES.flatMap((family) => [
  agreement(family.name, family, forwardCall),
  ...(family.forwardOnly ? [] : [agreement(backwardOf(family.name), family, gradients)]),
]);
