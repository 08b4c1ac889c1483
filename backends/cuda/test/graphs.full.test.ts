/** A compiled function replays as a CUDA graph, whatever its buffers are by then. */
import { expect, test } from 'vitest';
import { DRIVER_FUNCTIONS, emulatedDriver, evaluateTraced } from './support.js';

/** Six layers, of which the last is a gradient that starts from a memset. */
const NETWORK = `
  const { compile } = await import('@visionops/compile');
  const { roiAlignBackward } = await import('@visionops/roi-pooling');
  const device = await createDevice(cuda());
  const layout = 'NHWC';
  const filled = (seed, ...shape) =>
    Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => Math.sin(seed + i * i) / 4);
  const weights = [0, 1, 2, 3, 4].map((seed) => device.tensor(filled(seed, 16, 16, 3, 3), [16, 16, 3, 3]));
  const rois = device.tensor([0, 1, 1, 5, 6], [1, 5]);
  const fn = ({ x }) => {
    const dy = weights.reduce((y, weight) => conv2d(y, weight, { padding: 1, layout }), x);
    return { y: roiAlignBackward({ dy, rois }, { x: 'new' }, { inputShape: [1, 9, 9, 16], outputSize: 4, layout }).x };
  };
  const network = compile(fn);
  const image = (seed) => device.tensor(filled(seed, 1, 4, 4, 16), [1, 4, 4, 16]);
  const x = image(0);
  const replay = () => traced(device, () => network({ x }).y.dispose());
  const agrees = async (got, wanted) => {
    const [a, b] = await Promise.all([got.read(), wanted.read()]);
    return a.some(Boolean) && a.every((value, i) => value === b[i]);
  };
  const warm = async () => { for (let i = 0; i < 3; i++) await replay(); };
`;

/** Guarded memory would add a fill for each block. */
const unguarded = async (skip: (reason: string) => never, more = {}) => ({
  ...(await emulatedDriver(skip)),
  VISIONOPS_CUDA_GUARD: '',
  EMULATED_ORDER: 'forward',
  ...more,
});

const IDLE = { cuEventRecord: 1, cuEventSynchronize: 1, blocking: 1 };

test('from the third replay on, it is one call to the driver', async ({ skip }) => {
  const body = `${NETWORK} return [await replay(), await replay(), await replay(), await replay()];`;
  const [first, second, third, fourth] = await evaluateTraced(await unguarded(skip), body);
  const names = fourth.kernels.map(({ kernel }) => kernel);
  expect(names.length).toBeGreaterThanOrEqual(7);
  expect(names).toContain('fill');
  expect(first.counts).not.toHaveProperty('cuGraphCreate');
  expect(second.counts).toMatchObject({ cuLaunchKernel: names.length, ...IDLE });
  expect(third.counts).toMatchObject({ cuGraphAddKernelNode_v2: names.length, cuGraphLaunch: 1 });
  expect(fourth.counts).toEqual({ cuGraphLaunch: 1, ...IDLE });
});

test('other inputs and outputs update the nodes that touch them, also with replays in flight', async ({
  skip,
}) => {
  const body = `${NETWORK} await warm();
    const inputs = [1, 2, 3, 4].map(image);
    // The pool gets blocks for the results, so that no replay has to allocate.
    inputs.map(() => device.zeros([1, 9, 9, 16])).forEach((tensor) => tensor.dispose());
    let results;
    const { counts } = await traced(device, () => { results = inputs.map((x) => network({ x }).y); });
    return [counts, await Promise.all(inputs.map((x, i) => agrees(results[i], fn({ x }).y)))];`;
  const [counts, agreement] = await evaluateTraced(await unguarded(skip), body);
  expect(agreement).toEqual([true, true, true, true]);
  // The first layer, the fill and the gradient.
  expect(counts).toEqual({ cuGraphLaunch: 4, cuGraphExecKernelNodeSetParams_v2: 4 * 3, ...IDLE });
});

test.for(['', '1'])('a weight that is written is seen, with guard %o', async (guard, { skip }) => {
  const body = `${NETWORK} await warm();
    const rounds = [];
    for (const seed of [10, undefined, 11, 12, 13, 14, undefined]) {
      if (seed) weights[2].write(filled(seed, 16, 16, 3, 3));
      let y;
      const { counts, kernels } = await traced(device, () => { y = network({ x }).y; });
      const wanted = device.scope(() => fn({ x }).y);
      rounds.push([await agrees(y, wanted), kernels.filter(({ kernel }) => kernel === 'pack_f32').length, counts.cuGraphLaunch ?? 0]);
      for (const tensor of [y, wanted]) tensor.dispose();
    }
    return rounds;`;
  const rounds = await evaluateTraced(await unguarded(skip, { VISIONOPS_CUDA_GUARD: guard }), body);
  expect(rounds.map(([agrees, packs]) => [agrees, packs])).toEqual(
    [1, 0, 1, 1, 1, 1, 0].map((packs) => [true, packs]),
  );
  // A loop that always writes it gets a graph too, and the first graph is still there afterwards.
  expect(rounds.slice(-3).map(([, , graphs]) => graphs)).toEqual([1, 1, 1]);
});

test('a profile and a cancelled replay leave the graph as it was', async ({ skip }) => {
  const body = `${NETWORK} await warm();
    const steps = await network.profile({ x });
    const busy = conv2d(device.zeros([1, 32, 48, 48]), device.zeros([32, 32, 3, 3])).read();
    const cancelled = network({ x });
    network.cancel(cancelled);
    const code = (await outcome(cancelled.y.read())).split(' ')[0];
    const { counts } = await replay();
    return [steps.length, code, counts.cuGraphLaunch, counts.cuGraphCreate ?? 0, await agrees(network({ x }).y, fn({ x }).y)];`;
  expect(await evaluateTraced(await unguarded(skip), body)).toEqual([6, 'DISPOSED', 1, 0, true]);
});

test('after its memory has been given back, a graph runs on other memory', async ({ skip }) => {
  const body = `${NETWORK} await warm();
    const refused = await outcome(device.zeros([1 << 20]).read());
    await outcome(device.idle());
    const others = Array.from({ length: 8 }, () => device.zeros([16 * 16 * 9]));
    await warm();
    const { counts } = await replay();
    const untouched = (await Promise.all(others.map((tensor) => tensor.read()))).every((values) => !values.some(Boolean));
    return [refused.split(' ')[0], counts.cuGraphLaunch, untouched, await agrees(network({ x }).y, fn({ x }).y)];`;
  const env = await unguarded(skip, { EMULATED_MEMORY: String(1 << 20) });
  expect(await evaluateTraced(env, body)).toEqual(['OUT_OF_MEMORY', 1, true, true]);
});

/** Says how each of six replays went. Their inputs differ, so that nodes are updated. */
const REPLAYS = `${NETWORK}
  const results = [];
  for (const x of [1, 2, 3, 4, 5, 6].map(image)) {
    const { y } = network({ x });
    const wanted = device.scope(() => fn({ x }).y);
    results.push(await agrees(y, wanted).catch(({ code, message }) => code + ' ' + message));
    for (const tensor of [y, wanted]) tensor.dispose();
  }
  await device.close();
  return results;`;

test.for(DRIVER_FUNCTIONS.filter((name) => /Graph(?!.*Destroy)/.test(name)))(
  'if %s lacks memory, the kernels are launched in turn; any other failure is reported',
  async (name, { skip }) => {
    const failing = (code: string) => unguarded(skip, { EMULATED_FAIL: name, EMULATED_FAIL_WITH: code });
    expect(await evaluateTraced(await failing('2'), REPLAYS)).toEqual(Array(6).fill(true));
    expect((await evaluateTraced(await failing('700'), REPLAYS))[5]).toMatch(
      new RegExp(`^DEVICE_LOST .*${name}(_v2)? failed`),
    );
  },
);

test('when a held launch fails, no weight is taken to be packed', async ({ skip }) => {
  // The pool has blocks for the packed weights, so the launches that fill them are held.
  const body = `${NETWORK}
    weights.map(() => device.zeros([16, 16, 3, 3])).forEach((tensor) => tensor.dispose());
    const failed = await outcome(network({ x }).y.read());
    await outcome(device.idle());
    const y = network({ x }).y;
    weights.forEach((weight, seed) => weight.write(filled(seed, 16, 16, 3, 3)));
    return [failed.split(' ')[0], await agrees(y, fn({ x }).y)];`;
  const env = await unguarded(skip, { EMULATED_FAIL: 'cuLaunchKernel', EMULATED_FAIL_WITH: '2' });
  expect(await evaluateTraced(env, body)).toEqual(['OUT_OF_MEMORY', true]);
});
