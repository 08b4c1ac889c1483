/** The suite must be able to fail: each test plants one fault in the reference backend. */
import { conv2dBackwardOp, conv2dOp } from '@visionops/conv2d';
import { createDevice, OpError } from '@visionops/core';
import { roiPoolWithArgmaxOp } from '@visionops/roi-pooling';
import { expect, test, vi } from 'vitest';
import { CHECKS, repeatabilityChecks } from '../src/checks/index.js';

const SAMPLING = { runs: 0.3, seed: 1, shrinkMilliseconds: 0 };
const ARRAYS = { float32: Float32Array, float64: Float64Array };

/** A device whose kernel for `operator` is the reference's, followed by `spoil` on float32 and float64. */
async function faulty(operator, spoil) {
  const device = await createDevice();
  device.register({
    op: operator.id,
    backend: 'reference',
    plan(params, specs, backend) {
      const View = ARRAYS[specs.inputs.x.dtype];
      if (!View) return { declined: 'the fault is for float32 and float64' };
      const run = backend.kernelFor(operator).plan(params, specs, backend);
      const views = (buffers) =>
        Object.fromEntries(Object.entries(buffers).map(([key, buffer]) => [key, new View(buffer)]));
      return (inputs, outputs) => {
        run(inputs, outputs);
        spoil(views(outputs), views(inputs), params);
      };
    },
  });
  return device;
}

const scale = (values, factor) => values?.set(values.map((value) => value * factor));
const SMALL = 'conv2d: small, every option';

test.each([
  [
    'an error of twice the tolerance',
    conv2dOp,
    ({ y }) => scale(y, 1 + 2e-4),
    'golden values',
    'conv2d: defaults',
  ],
  [
    'float64 computed in float32',
    conv2dOp,
    ({ y }) => y.set(y.map(Math.fround)),
    'against the reference',
    SMALL,
  ],
  ['a wrong last element', conv2dOp, ({ y }) => y.fill(0, -1), 'against the reference', 'conv2d: depthwise'],
  ['a changed input', conv2dOp, (_, { x }) => x.fill(9, -1), 'against the reference', SMALL],
  [
    'a swallowed NaN',
    conv2dOp,
    ({ y }) => y.set(y.map((value) => value || 0)),
    'NaN stays in its image',
    SMALL,
  ],
  [
    'NaN from another image',
    conv2dOp,
    ({ y }, { x }) => scale(y, 1 + 0 * x[0]),
    'NaN stays in its image',
    SMALL,
  ],
  [
    'a swallowed infinity',
    conv2dOp,
    ({ y }) => y.set(y.map((value) => (Math.abs(value) === Number.POSITIVE_INFINITY ? 0 : value))),
    'hostile shapes and values',
    'conv2d: NaN and infinities',
  ],
  [
    'a wrong sum beside a huge stride',
    conv2dOp,
    ({ y }, _, { rows }) => scale(y, rows.stride >= 2 ** 30 ? 2 : 1),
    'hostile shapes and values',
    'conv2d: sizes of 0, 1 and nearly 2^31',
  ],
  [
    'a wrong slope',
    conv2dBackwardOp,
    ({ x }) => scale(x, 1.001),
    'derivatives',
    'conv2d: finite differences',
  ],
  [
    'a false adjoint',
    conv2dBackwardOp,
    ({ weight }) => scale(weight, 1 + 1e-7),
    'derivatives',
    'conv2d: adjoint identity',
  ],
  [
    'an inexact maximum',
    roiPoolWithArgmaxOp,
    ({ y }) => scale(y, 1 + 2e-7),
    'golden values',
    'roiPoolWithArgmax: defaults',
  ],
])('the suite catches %s', async (_fault, operator, spoil, section, title) => {
  const check = CHECKS[section].find((candidate) => candidate.title === title);
  await check.run(await faulty(operator, () => {}), SAMPLING);
  await expect(check.run(await faulty(operator, spoil), SAMPLING)).rejects.toThrow(/ wrong: |, but /);
});

const SHAPES = CHECKS['hostile shapes and values'].find(({ title }) => title.startsWith('conv2d: sizes'));

/** A device that answers a conv2d with TOO_LARGE whenever `refuses` says so. */
async function refusing(refuses) {
  const device = await createDevice();
  device.register({
    op: conv2dOp.id,
    backend: 'reference',
    plan(params, specs) {
      if (refuses(params, specs)) throw new OpError('TOO_LARGE', 'past a limit');
      return { declined: 'the reference answers' };
    },
  });
  return device;
}

test('the suite catches a backend that refuses everything, even from one case', async () => {
  const device = await refusing(() => true);
  for (let seed = 1; seed <= 12; seed++)
    await expect(SHAPES.run(device, { ...SAMPLING, runs: 0.01, seed })).rejects.toThrow(/past a limit/);
});

test('a backend may refuse a huge size, but not a huge stride', async () => {
  const hugeSize = vi.fn((_, { inputs }) => Math.max(...inputs.x.shape) >= 2 ** 16);
  await SHAPES.run(await refusing(hugeSize), SAMPLING);
  expect(hugeSize).toHaveReturnedWith(true);
  const hugeStride = ({ rows }) => rows.stride >= 2 ** 16;
  await expect(SHAPES.run(await refusing(hugeStride), SAMPLING)).rejects.toThrow(/past a limit/);
});

test('the suite catches a last bit that differs between devices', async () => {
  const other = await faulty(conv2dOp, ({ y }) => {
    new Uint8Array(y.buffer)[0] ^= 1;
  });
  const check = repeatabilityChecks(() => [other]).find(({ title }) => title === SMALL);
  await expect(check.run(await createDevice(), SAMPLING)).rejects.toThrow(/repeated on/);
});
