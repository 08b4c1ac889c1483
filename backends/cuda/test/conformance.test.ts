/** The shipped addon and the kernels' own sources, on the emulated driver. */
import { expect, test } from 'vitest';
import { emulatedDriver, evaluate, expectConformance, KERNELS, kernelsRun } from './support.js';

test('a small card passes the stated cases, and a few small generated ones', async ({ skip }) => {
  await expectConformance(
    await emulatedDriver(skip),
    '--runs',
    '0.05',
    '--match',
    '^(golden|edge|queue)|^against.*: small',
  );
});

/** Gives each result of three layers as numbers. */
const LAYERS = `
  async function results(plugin) {
    const device = await createDevice(plugin);
    const all = [];
    for (const [size, outputs, groups] of [[20, 64, 1], [4, 40, 1], [20, 32, 32]]) {
      const [x, weight] = [noise(device, 2, 32, size, size), noise(device, outputs, 32 / groups, 3, 3)];
      const [dy, options] = [noise(device, 2, outputs, size, size), { padding: 1, groups }];
      const gradients = conv2dBackward({ dy, x, weight }, { x: 'new', weight: 'new', bias: 'new' }, options);
      for (const tensor of [conv2d(x, weight, options), ...Object.values(gradients)]) all.push(await tensor.read());
    }
    await device.close();
    return all;
  }
`;

test('the order of threads and blocks changes no bit of a convolution or its gradients', async ({ skip }) => {
  const env = await emulatedDriver(skip);
  const body = `${LAYERS} return (await results(cuda())).map((values) => Buffer.from(values.buffer).toString('hex').slice(0, 8192));`;
  const [forward, backward] = await Promise.all(
    ['forward', 'backward'].map((order) => evaluate({ ...env, EMULATED_ORDER: order }, body)),
  );
  expect(forward).toHaveLength(12);
  expect(backward).toEqual(forward);
});

test.for([
  { tf32: true, capability: '80', used: true },
  { tf32: true, capability: '75', used: false },
  { tf32: undefined, capability: '90', used: false },
])('tf32: $tf32 on compute capability $capability', async ({ tf32, capability, used }, { skip }) => {
  const env = { ...(await emulatedDriver(skip)), EMULATED_CAPABILITY: capability };
  const body = `${LAYERS}
    const [got, wanted] = [await results(cuda({ tf32: ${tf32} })), await results(reference())];
    const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    return largest(wanted.map((values, i) => largest(values.map((value, j) => value - got[i][j])) / largest(values)));`;
  const kernels = await kernelsRun(async (log) => {
    expect(await evaluate({ ...env, ...log }, body)).toBeLessThan(used ? 2e-3 : 1e-4);
  });
  const isTf32 = (name: string) => name.includes('tf32');
  expect(kernels.filter(isTf32)).toEqual(used ? KERNELS.filter(isTf32).sort() : []);
});
