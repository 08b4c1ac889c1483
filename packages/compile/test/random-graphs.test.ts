import { createDevice, type Device, reference } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { expect, test } from 'vitest';
import { compile } from '../dist/index.js';
import { randomGraph } from './random-graphs.js';
import { expectClose, minimal, preferring, take } from './support.js';

const GRAPHS = 100;

const BACKENDS = {
  reference,
  'a minimal backend': minimal,
  'a backend that prefers NHWC': () => preferring({ layout: 'NHWC' }),
  'a backend that prefers NHWC, and mixes layouts': () => preferring({ layout: 'NHWC', mixed: true }),
  'a backend that prefers NCHW, and mixes layouts': () => preferring({ layout: 'NCHW', mixed: true }),
  'cpu-native': cpuNative,
};

async function check(device: Device, seed: number) {
  const [dtype, tolerance] = seed % 4 === 3 ? ['float32', 1e-4] : ['float64', 1e-11];
  const { fn, inputs, weights } = randomGraph(device, seed, dtype);
  const uncompiled = () =>
    device.scope(() =>
      Object.fromEntries(Object.entries(fn(inputs)).map(([name, y]) => [name, y.reshape(y.shape)])),
    );
  const expected = await take(uncompiled());
  const compiled = compile(fn);
  expectClose(await take(compiled(inputs)), expected, tolerance, `graph ${seed}`);

  // A replay, with other values in a weight.
  const changed = weights[seed % weights.length] ?? inputs.a;
  changed.write((await changed.read()).map((value) => value * 0.9));
  expectClose(await take(compiled(inputs)), await take(uncompiled()), tolerance, `graph ${seed}, again`);
  compiled.dispose();
  for (const tensor of [...weights, inputs.a, inputs.b]) tensor.dispose();
  expect(device.memory(), `graph ${seed}`).toMatchObject({ tensors: 0, liveBytes: 0 });
}

test.each(Object.keys(BACKENDS).map((name, i) => [name, i] as const))(
  'on %s, compiled random graphs give their uncompiled results',
  async (name, i) => {
    const device = await createDevice(BACKENDS[name]());
    for (let seed = i * GRAPHS; seed < (i + 1) * GRAPHS; seed++) await check(device, seed);
    await device.close();
  },
);
