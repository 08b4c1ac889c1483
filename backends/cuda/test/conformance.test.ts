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

test('a layer of each primitive has its golden values', async ({ skip }) => {
  const layers = 'add|gelu|softmax|concat|maxPool2d|matmul|gather|scatter|cumsum|topk|nms';
  await expectConformance(
    await emulatedDriver(skip),
    '--suite=layers',
    `--match=golden values: (${layers}):`,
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

/** The other results that are promised to repeat: all but the gradient of x, where that is scattered. */
const OTHER_OPERATORS = `
  async function otherResults() {
    const { conv2dTranspose, conv2dTransposeBackward } = await import('@visionops/conv2d-transpose');
    const { deformableConv2d, deformableConv2dBackward } = await import('@visionops/deformable-conv');
    const { roiAlign, roiPool } = await import('@visionops/roi-pooling');
    const device = await createDevice(cuda());
    const [x, weight] = [noise(device, 2, 16, 13, 13), noise(device, 16, 16, 3, 3)];
    const [offset, mask] = [noise(device, 2, 18, 11, 11), noise(device, 2, 9, 11, 11)];
    const rois = device.tensor([0, 1, 2, 9, 11, 1, 0.5, 0, 12, 7], [2, 5]);
    const [up, deformed] = [conv2dTranspose(x, weight, { stride: 2 }), deformableConv2d(x, offset, weight, { mask })];
    const fresh = (...names) => Object.fromEntries(names.map((name) => [name, 'new']));
    const tensors = [
      up,
      ...Object.values(conv2dTransposeBackward({ dy: up, x, weight }, fresh('x', 'weight', 'bias'), { stride: 2 })),
      deformed,
      ...Object.values(deformableConv2dBackward({ dy: deformed, x, offset, weight }, fresh('offset', 'mask', 'weight', 'bias'), { mask })),
      roiPool(x, rois, { outputSize: 3 }),
      roiAlign(x, rois, { outputSize: 3 }),
      // One tile and a long K, which goes by split-K; and a direct convolution with several outputs.
      conv2d(noise(device, 1, 256, 5, 5), noise(device, 24, 256, 3, 3)),
      conv2d(x, noise(device, 3, 16, 3, 3)),
    ];
    const all = await Promise.all(tensors.map((tensor) => tensor.read()));
    await device.close();
    return all;
  }
`;

test('the order of threads and blocks changes no bit of any repeatable result', async ({ skip }) => {
  const env = await emulatedDriver(skip);
  const body = `${LAYERS} ${OTHER_OPERATORS}
    const { createHash } = await import('node:crypto');
    const all = [...(await results(cuda())), ...(await otherResults())];
    return all.map((values) => [values.some(Boolean), createHash('sha256').update(values).digest('hex')]);`;
  const [forward, backward] = await Promise.all(
    ['forward', 'backward'].map((order) => evaluate({ ...env, EMULATED_ORDER: order }, body)),
  );
  expect(forward).toEqual(Array(25).fill([true, expect.any(String)]));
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
  const isTf32 = (name: string) => /^(gemm|weight_gradient)_tf32/.test(name);
  expect(kernels.filter(isTf32)).toEqual(used ? KERNELS.filter(isTf32).sort() : []);
});
