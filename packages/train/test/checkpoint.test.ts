/** Holds later releases to the format. This package's first release wrote the fixture: never write it again. */
import { readFileSync } from 'node:fs';
import { createDevice } from '@visionops/core';
import { inspectSafetensors, loadSafetensors, saveSafetensors } from '@visionops/io';
import { adamW, loadStateDict, sgd, stateDict } from '@visionops/train';
import { expect, test } from 'vitest';

/** The `checkpoint` of a new run, after `step(1)` and `step(2)`. */
const stored = readFileSync(new URL('../fixtures/checkpoint.safetensors', import.meta.url));
const device = await createDevice();

function start() {
  const treeOf = (scale: number) => ({
    stem: { weight: device.tensor([scale, -2 * scale], [1, 2]) },
    heads: [device.tensor([3 * scale], [], 'float16')],
  });
  const parameters = { adamW: treeOf(1), sgd: treeOf(1) };
  const byAdamW = adamW(parameters.adamW, { lr: 0.125 });
  const bySgd = sgd(parameters.sgd, { lr: 0.125, momentum: 0.5 });
  return {
    checkpoint: { parameters, state: { adamW: byAdamW.state, sgd: bySgd.state } },
    step(scale: number) {
      for (const { step } of [byAdamW, bySgd]) step(treeOf(scale));
    },
  };
}

async function valuesOf({ checkpoint }) {
  const tensors = loadSafetensors(device, await saveSafetensors(stateDict(checkpoint)), { dtype: 'float64' });
  return (await Promise.all(Object.values(tensors).map((tensor) => tensor.read()))).flatMap((values) => [
    ...values,
  ]);
}

test('a checkpoint has the names, shapes and dtypes of the stored one', async () => {
  const saved = await saveSafetensors(stateDict(start().checkpoint));
  expect(inspectSafetensors(saved).tensors).toEqual(inspectSafetensors(stored).tensors);
});

test('a run that resumes from the stored checkpoint ends as one that never stopped', async () => {
  const [unbroken, resumed] = [start(), start()];
  for (const scale of [1, 2, -4]) unbroken.step(scale);
  loadStateDict(resumed.checkpoint, loadSafetensors(device, stored));
  resumed.step(-4);
  expect(await valuesOf(resumed)).toEqual(
    (await valuesOf(unbroken)).map((value) => expect.closeTo(value, 6)),
  );
});
