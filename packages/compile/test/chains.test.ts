/** Convolutions that run a strip at a time give the bits that they give one by one. */
import { conv2d } from '@visionops/conv2d';
import { createDevice, type Device } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { expect, onTestFinished, test, vi } from 'vitest';
import { compile } from '../dist/index.js';
import { expectClose, noise, preferring, random, take } from './support.js';

const CHAIN = 'conv2dChain@1';

async function open(plugin) {
  const device = await createDevice(plugin);
  onTestFinished(() => device.close());
  return device;
}

/** Two to four layers, each pointwise, depthwise, grouped or dense, on an image that is wide, tall or many. */
function randomNetwork(device: Device, seed: number) {
  const next = random(seed);
  const pick = <T>(...choices: T[]) => choices[Math.floor(next() * choices.length)];
  const [batch, height, width] = pick([1, 131, 150], [1, 9, 1900], [1, 2100, 7], [5, 57, 66]);
  const layout = pick('NCHW', 'NHWC');
  const first = pick(3, 16, 21);
  let channels = first;
  let strides = 1;
  const layers = Array.from({ length: pick(2, 3, 4) }, (_, i) => {
    const groups = pick(1, 1, channels, channels, channels % 4 ? 1 : 4);
    const outputs = groups === 1 ? pick(12, 16, 24, 40) : channels;
    const kernel = groups > 1 ? pick([3, 3], [5, 5], [1, 7], [2, 2]) : pick([1, 1], [1, 1], [3, 3]);
    const weight = noise(device, [outputs, channels / groups, ...kernel], { seed: seed + i });
    const options = {
      layout,
      groups,
      stride: strides-- > 0 && i > 0 ? pick(1, 2, [2, 1]) : 1,
      dilation: pick(1, 1, 1, [2, 1]),
      // The last leaves whole rows and columns of results that read only padding.
      padding: pick('same', 'same', { top: 0, bottom: 3, left: 1, right: 3 }, [9, 7]),
      bias: pick(undefined, noise(device, [outputs], { seed })),
      activation: pick(undefined, 'relu', 'hardSwish', 'silu'),
    };
    channels = outputs;
    return (x, more = {}) => conv2d(x, weight, { ...options, ...more });
  });
  const shape = layout === 'NCHW' ? [batch, first, height, width] : [batch, height, width, first];
  const x = noise(device, shape, { seed });
  const apply = ({ x, residual }) => ({
    y: layers.reduce((y, layer) => layer(y, layer === layers.at(-1) ? { residual } : {}), x),
  });
  const residual = noise(device, apply({ x }).y.shape, { seed: seed + 1 });
  return { apply, inputs: pick({ x }, { x, residual }) };
}

test.each([1, 2, 5])('random chains on %i threads', async (threads) => {
  vi.stubEnv('VISIONOPS_CPU_GUARD', '1');
  onTestFinished(() => void vi.unstubAllEnvs());
  const device = await open(cpuNative({ threads, winograd: false }));
  let chains = 0;
  for (let seed = 100 * threads; seed < 100 * threads + 20; seed++) {
    const { apply, inputs } = randomNetwork(device, seed);
    const compiled = compile(apply);
    const [actual, expected] = await Promise.all([compiled, apply].map((run) => run(inputs).y.read()));
    expect(Buffer.from(actual.buffer).equals(Buffer.from(expected.buffer)), `seed ${seed}`).toBe(true);
    if ((await compiled.profile(inputs)).some(({ kernel }) => kernel === CHAIN)) chains++;
    compiled.dispose();
  }
  expect(chains).toBeGreaterThan(10);
});

test('the reference kernel agrees, and a result that another call reads ends a chain', async () => {
  const device = await open(preferring({ layout: 'NHWC', mixed: true }));
  const [wide, deep, narrow] = [
    [16, 2, 1, 1],
    [16, 1, 3, 3],
    [2, 16, 1, 1],
  ].map((shape) => noise(device, shape));
  const x = noise(device, [1, 2, 64, 64]);
  const block = ({ x }) => {
    const expanded = conv2d(x, wide, { activation: 'silu' });
    const filtered = conv2d(expanded, deep, { groups: 16, padding: 1, bias: noise(device, [16]) });
    return { filtered, y: conv2d(filtered, narrow, { residual: x }) };
  };
  const whole = (inputs) => ({ y: block(inputs).y });
  for (const [fn, kernels] of [
    [whole, [CHAIN]],
    [block, [CHAIN, 'conv2d@1']],
  ]) {
    const compiled = compile(fn);
    const steps = (await compiled.profile({ x })).map(({ kernel }) => kernel);
    expect(steps.filter((kernel) => kernel.startsWith('conv2d'))).toEqual(kernels);
    expectClose(await take(compiled({ x })), await take(fn({ x })), 1e-6);
  }
});
