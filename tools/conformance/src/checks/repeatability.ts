import type { Device } from '@visionops/core';
import { FAMILIES } from '../cases/families.js';
import { forwardCall, gradientCall } from '../cases/values.js';
import { expectSameBits } from '../compare.js';
import { type Call, execute } from '../execute.js';
import type { HostTensors } from '../host.js';
import { type Check, forRecipes } from './check.js';

async function repeat(call: Call, device: Device, others: readonly Device[]): Promise<HostTensors> {
  const first = await execute(device, call);
  for (const other of [device, ...others]) {
    const again = await execute(other, call);
    const where = `repeated on ${JSON.stringify(other.info)}`;
    for (const key in first) expectSameBits(`${call.name}'s ${key}, ${where}`, again[key], first[key]);
  }
  return first;
}

/** Checks that a second run, and a run on each of `others`, give the same bits. CPU backends promise that. */
export function repeatabilityChecks(others: () => readonly Device[]): Check[] {
  return FAMILIES.map((family) => ({
    title: `${family.name}: ${family.title}`,
    run: (device, sampling) =>
      forRecipes(family, 0.2, sampling, async (recipe) => {
        const forward = forwardCall(recipe);
        const results = await repeat(forward, device, others());
        if (!family.forwardOnly) await repeat(gradientCall(recipe, forward, results), device, others());
      }),
  }));
}
