import { createDevice, reference } from '@visionops/core';
import { fromPixels, toPixels } from '@visionops/io';
import { afterAll, describe, expect, test } from 'vitest';
import { PLUGINS } from '../../../tools/conformance/src/plugins.js';
import { PIXEL_CHECKS, ramp } from './pixel-checks.js';
import { refusal } from './support.js';

/** The reference backend under another name, with only some kernels. It notes those that run, and each transfer. */
async function limited(hasKernel: (id: string, dtypes: string[]) => boolean) {
  const backend = await reference().start();
  const seen = { kernels: new Set<string>(), written: [] as number[], read: [] as number[] };
  const [kernelFor, write, read] = [backend.kernelFor, backend.write, backend.read].map((method) =>
    method.bind(backend),
  );
  Object.assign(backend, {
    kernelFor: (operator) => ({
      op: operator.id,
      backend: 'limited',
      plan(params, specs) {
        const dtypes = Object.values({ ...specs.inputs, ...specs.outputs }).map(({ dtype }) => dtype);
        if (!hasKernel(operator.id, dtypes)) return { declined: `it lacks ${operator.id}` };
        const run = kernelFor(operator).plan(params, specs);
        return (inputs, outputs) => seen.kernels.add(operator.id) && run(inputs, outputs);
      },
    }),
    write: (buffer, data) => seen.written.push(data.length) && write(buffer, data),
    read: (buffer, into) => seen.read.push(into.length) && read(buffer, into),
  });
  return { device: await createDevice({ abi: 1, name: 'limited', start: () => backend }), seen };
}

const isPlain = (id: string, dtypes: string[]) => id !== 'window@2' && !dtypes.includes('float64');

describe.for([
  ['cpu-native', () => createDevice(PLUGINS['cpu-native']())],
  ['wasm', () => createDevice(PLUGINS.wasm())],
  ['a backend with neither float64 nor window@2', async () => (await limited(isPlain)).device],
] as const)('%s', async ([name, open]) => {
  const device = await open().catch((error: Error) => {
    if (name !== 'wasm' || process.env.CI === 'true') throw error;
    return error;
  });
  afterAll(() => (device instanceof Error ? undefined : device.close()));
  test.for(Object.keys(PIXEL_CHECKS))('%s', (title, { skip }) =>
    device instanceof Error ? skip(device.message) : PIXEL_CHECKS[title](device),
  );
});

test('a backend with no primitives converts as it always did, and says what it cannot resize', async () => {
  const { device, seen } = await limited(() => false);
  for (const title of Object.keys(PIXEL_CHECKS).filter((title) => /^every|^float64/.test(title)))
    await PIXEL_CHECKS[title](device);
  seen.written.length = 0;
  fromPixels(device, ramp(4, 4, 4));
  expect(seen.written).toEqual([4 * 4 * 3 * 4]);
  expect(refusal(() => fromPixels(device, ramp(4, 4, 4), { size: 2 }))).toMatch(
    /^NO_KERNEL fromPixels: the limited/,
  );
});

test('only bytes cross to the device and back, and only the rows that are read', async () => {
  const { device, seen } = await limited(() => true);
  const x = fromPixels(device, ramp(100, 60, 4), {
    crop: { left: 0, top: 10, width: 50, height: 20 },
    size: 8,
  });
  expect([Math.max(...seen.written), [...seen.kernels]]).toEqual([100 * 20 * 4, ['window@2', 'map@1']]);
  await toPixels(x);
  expect(seen.read).toEqual([8 * 8 * 4]);
});
