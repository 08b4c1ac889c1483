import { createDevice, reference } from '@visionops/core';
import { expect, test } from 'vitest';
import { mapValues } from '../src/host.js';
import { describeConformance } from '../src/index.js';
import { describeCall, inferResults, LAYERS } from '../src/layers/call.js';
import { LAYER_FAMILIES } from '../src/layers/cases/index.js';
import { goldensOf } from '../src/layers/goldens.js';
import { LAYER_CHECKS, layerRepeatabilityChecks, NO_KERNEL_CHECKS } from '../src/layers/index.js';

// The other sections would compare the reference with itself.
describeConformance({ name: 'reference', suite: 'layers', open: () => createDevice(), only: /golden/ });

test('every function has a definition, and cases', () => {
  const functions = Object.keys(LAYERS).filter((name) => typeof LAYERS[name] === 'function');
  expect(functions.map((name) => LAYERS[`${name}Op`]?.name)).toEqual(functions);
  const drawn = LAYER_FAMILIES.filter(({ stated }) => !stated).map(({ name }) => name);
  expect(functions.filter((name) => !drawn.includes(name))).toEqual([]);
});

test('with any one size unknown, inferShape gives the true sizes or none', () => {
  for (const [call] of LAYER_FAMILIES.flatMap((family) => goldensOf(family))) {
    const known = inferResults(call);
    for (const [name, { shape, dtype }] of Object.entries(call.tensors)) {
      for (const axis of shape.keys()) {
        // These sizes decide the results' rank or number.
        if (call.name.endsWith('Nd') && name === 'index' && axis === shape.length - 1) continue;
        if (typeof call.options.sizes === 'number') continue;
        const inferred = inferResults(call, {
          ...call.tensors,
          [name]: { shape: shape.with(axis, null), dtype },
        });
        const filled = mapValues(inferred, (spec, key) => ({
          ...spec,
          shape: spec.shape.map((size, i) => size ?? known[key].shape[i]),
        }));
        expect(filled, `${describeCall(call)}, without axis ${axis} of ${name}`).toEqual(known);
      }
    }
  }
});

const SAMPLING = { runs: 1, seed: 1 };

/** A device whose `primitive` is the reference's, with each float32 of y then passed through `spoil`. */
async function faulty(primitive: string, spoil) {
  const device = await createDevice({
    abi: 1,
    name: 'faulty',
    async start() {
      const backend = await reference().start();
      const kernelFor = backend.kernelFor.bind(backend);
      backend.kernelFor = (definition) => {
        const kernel = kernelFor(definition);
        const plan = (params, specs) => (inputs, outputs) => {
          kernel.plan(params, specs)(inputs, outputs);
          if (definition.id !== primitive || specs.outputs.y.dtype !== 'float32') return;
          const y = new Float32Array(outputs.y);
          y.set(y.map(spoil));
        };
        return { ...kernel, backend: 'faulty', plan };
      };
      return backend;
    },
  });
  return device;
}

test.for([
  [
    'small probabilities flushed to 0',
    'reduce@1',
    (y) => (y < 1e-9 ? 0 : y),
    "layers' golden values",
    'softmax: small',
  ],
  ['an exponential 2e-5 off', 'map@1', (y) => y * (1 + 2e-5), "layers' golden values", 'exp: drawn'],
  ['a wrong gradient', 'scatter@1', (y) => y * 1.001, "layers' golden values", 'maxPool2d: drawn'],
  [
    'a lost tail',
    'copy@1',
    (y, i) => (i >= 64 && i % 64 === 0 ? 0 : y),
    'layers against the reference',
    'transpose',
  ],
  ['a swallowed NaN', 'map@1', (y) => y || 0, 'layers on hostile values', 'tanh'],
])('the checks catch %s', async ([, primitive, spoil, section, start]) => {
  const check = LAYER_CHECKS[section].find(({ title }) => title.startsWith(start));
  await check.run(await faulty(primitive, (y) => y), SAMPLING);
  await expect(check.run(await faulty(primitive, spoil), SAMPLING)).rejects.toThrow(/ wrong: /);
});

test('the checks catch a last bit that differs between devices, and a result in the place of NO_KERNEL', async () => {
  const [device, other] = [await createDevice(), await faulty('copy@1', (y) => y * (1 + 2e-7))];
  const check = layerRepeatabilityChecks(() => [other]).find(({ title }) => title.startsWith('transpose'));
  await expect(check.run(device, { ...SAMPLING, runs: 2 })).rejects.toThrow(/repeated on/);
  await expect(NO_KERNEL_CHECKS[0].run(device, SAMPLING)).rejects.toThrow(/gave a result/);
});
