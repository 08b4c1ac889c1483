import type { Device, DType, Layout } from '@visionops/core';
import fc from 'fast-check';
import type { Family, Recipe } from '../cases/recipe.js';

/** How generated cases are drawn. */
export interface Sampling {
  /** Multiplies each check's number of cases. At least one always runs. */
  readonly runs: number;
  readonly seed: number;
  /** How long to look for a smaller case after a failure. */
  readonly shrinkMilliseconds?: number;
  /**
   * The backend computes as WebGPU does: it has no float64, convolves no int64, and its float32 arithmetic may take a
   * subnormal for 0. Generated cases take the 32-bit type instead.
   */
  readonly only32Bits?: boolean;
  /** The backend lacks float64 alone. */
  readonly noFloat64?: boolean;
  /** Stated cases run in this layout alone, and in this dtype alone if they have it. By default they run in all. */
  readonly variant?: { readonly dtype: DType; readonly layout: Layout } | undefined;
}

/** One test of a backend. It rejects, saying what differed, when the backend is wrong. */
export interface Check {
  readonly title: string;
  readonly needs64Bits?: boolean;
  readonly needsFloat64?: boolean;
  run(device: Device, sampling: Sampling): Promise<void>;
}

export function hasDType({ only32Bits, noFloat64 }: Sampling, dtype: DType): boolean {
  return !((only32Bits && dtype.endsWith('64')) || (noFloat64 && dtype === 'float64'));
}

/** Whether the backend has a dtype that the check can run in. */
export function applies({ needs64Bits, needsFloat64 }: Check, sampling: Sampling): boolean {
  return !((needs64Bits && sampling.only32Bits) || (needsFloat64 && sampling.noFloat64));
}

/** Tests `share` of a family's cases. A failure is shrunk for a while, and reported with its recipe. */
export async function forRecipes(
  family: Family,
  share: number,
  sampling: Sampling,
  test: (recipe: Recipe) => Promise<void>,
): Promise<void> {
  const { runs, seed, shrinkMilliseconds = 2000 } = sampling;
  let deadline = Number.POSITIVE_INFINITY;
  const narrow = (recipe: Recipe): Recipe =>
    hasDType(sampling, recipe.dtype)
      ? recipe
      : { ...recipe, dtype: recipe.dtype.replace('64', '32') as Recipe['dtype'] };
  const property = fc.asyncProperty(family.recipes.map(narrow), async (recipe) => {
    if (Date.now() > deadline) return;
    await test(recipe).catch((error: unknown) => {
      deadline = Math.min(deadline, Date.now() + shrinkMilliseconds);
      throw error;
    });
  });
  const { failed, counterexample, errorInstance } = await fc.check(property, {
    // Each family has its own stream, or a short run would try the same dtype and layout in all of them.
    seed: seed + fc.hash(family.name + family.title),
    numRuns: Math.ceil(family.runs * share * runs),
    unbiased: true,
  });
  if (!failed) return;
  const recipe = JSON.stringify(counterexample?.[0]);
  throw new Error(`${errorInstance}\nseed ${seed}, recipe ${recipe}`, { cause: errorInstance });
}
