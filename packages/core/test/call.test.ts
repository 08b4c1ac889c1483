import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createDevice, type ErrorCode, OpError } from '@visionops/core';
import { expect, onTestFinished, test } from 'vitest';
import { scale, scaleBackward } from './scale.js';

const device = await createDevice();
const x = device.tensor([1, 2], [2]);
const dy = x;
const elsewhere = (await createDevice()).zeros([2]);
const MOVE =
  'is on another device (reference) than the first tensor (reference); move it with tensor.to(device)';

test('an option set to undefined is absent', async () => {
  const options = { factor: undefined, bias: undefined, unheardOf: undefined };
  expect([...(await scale(x, options).read())]).toEqual([1, 2]);
});

test('float16 is rounded once, at the end', async () => {
  const half = (value: number) => device.tensor([value], [1], 'float16');
  // 2049 has no float16, so rounding the product first would give 2048.
  expect(await scale(half(683), { factor: 3, bias: half(1) }).read()).toEqual(await half(2050).read());
});

test.each<[ErrorCode, string, unknown, unknown?]>([
  ['INVALID_OPTION', "unknown option 'fatcor'; did you mean 'factor'?", x, { fatcor: 1 }],
  ['INVALID_OPTION', "unknown option 'zzz'; expected one of factor, bias", x, { zzz: 1 }],
  ['INVALID_OPTION', "factor must be a finite number, 0 or more, got '2'", x, { factor: '2' }],
  ['INVALID_OPTION', 'factor must be a finite number, 0 or more, got null', x, { factor: null }],
  ['INVALID_OPTION', 'options must be an object, got null', x, null],
  ['INVALID_OPTION', 'options must be an object, got a Tensor', x, x],
  ['INVALID_ARGUMENT', 'x must be a tensor from device.tensor(), got undefined', undefined],
  ['INVALID_ARGUMENT', 'x must be a tensor from device.tensor(), got a Float32Array', new Float32Array(2)],
  ['INVALID_ARGUMENT', 'bias must be a tensor from device.tensor(), got [1, 2]', x, { bias: [1, 2] }],
  ['SHAPE_MISMATCH', 'bias must be [2] (like x), got [3]', x, { bias: device.zeros([3]) }],
  ['DTYPE_MISMATCH', 'bias must be float32, got float64', x, { bias: device.zeros([2], 'float64') }],
  ['DEVICE_MISMATCH', `bias ${MOVE}`, x, { bias: elsewhere }],
])('a call refuses with %s: %s', (code, message, input, options?) => {
  expect(() => scale(input as never, options as never)).toThrow(new OpError(code, `scale: ${message}`));
});

test('want allocates, overwrites or accumulates', async () => {
  const target = device.tensor([10, 20], [2]);
  const added = scaleBackward({ dy }, { x: { add: target }, bias: 'new' }, { factor: 3 });
  expect(added.x).toBe(target);
  expect([...(await target.read()), ...(await added.bias.read())]).toEqual([13, 26, 1, 2]);
  expect(scaleBackward({ dy }, { x: { write: target } }, { factor: 3 }).x).toBe(target);
  expect([...(await target.read())]).toEqual([3, 6]);
});

test('only what is asked for comes back', () => {
  expect(Object.keys(scaleBackward({ dy }, { x: undefined, bias: 'new' }))).toEqual(['bias']);
  expect(scaleBackward({ dy }, {})).toEqual({});
});

test("a backward call does not need the forward's bias to be alive", async () => {
  const bias = device.zeros([2]);
  bias.dispose();
  expect([...(await scaleBackward({ dy }, { x: 'new' }, { bias }).x.read())]).toEqual([1, 2]);
});

const target = device.zeros([2]);
const REQUEST = "want.x must be 'new', { write: tensor } or { add: tensor }, got";

test.each<[ErrorCode, string, unknown]>([
  ['INVALID_OPTION', "want must be an object such as { x: 'new' }, got ['x']", ['x']],
  ['INVALID_OPTION', 'want.mask is no gradient of this call, which has x, bias', { mask: 'new' }],
  ['INVALID_OPTION', `${REQUEST} true`, { x: true }],
  ['INVALID_OPTION', `${REQUEST} a Tensor`, { x: target }],
  ['INVALID_OPTION', `${REQUEST} { write: a Tensor, add: a Tensor }`, { x: { write: target, add: target } }],
  ['INVALID_ARGUMENT', 'want.x.add must be a tensor from device.tensor(), got 1', { x: { add: 1 } }],
  ['SHAPE_MISMATCH', 'the target of want.x must be [2], got [1, 2]', { x: { add: target.reshape([1, 2]) } }],
  [
    'DTYPE_MISMATCH',
    'the target of want.x must be float32, got int32',
    { x: { add: device.zeros([2], 'int32') } },
  ],
  ['DEVICE_MISMATCH', `the target of want.x ${MOVE}`, { x: { add: elsewhere } }],
  ['ALIASED', 'the target of want.x shares storage with dy', { x: { write: dy.reshape([2]) } }],
  [
    'ALIASED',
    'the target of want.bias shares storage with the target of want.x',
    { x: { write: target }, bias: { add: target } },
  ],
])('want refuses with %s: %s', (code, message, want) => {
  expect(() => scaleBackward({ dy }, want as never)).toThrow(new OpError(code, `scaleBackward: ${message}`));
});

test('a misspelt saved tensor is refused', () => {
  expect(() => scaleBackward({ dY: dy } as never, {})).toThrow(
    new OpError('INVALID_ARGUMENT', "scaleBackward: unknown saved tensor 'dY'; did you mean 'dy'?"),
  );
});

test("two copies of core take each other's tensors and errors", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'visionops-core-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ['dist', 'package.json']) {
    cpSync(new URL(`../${name}`, import.meta.url), join(folder, name), { recursive: true });
  }
  const copy: typeof import('@visionops/core') = await import(join(folder, 'dist/index.js'));
  expect(copy.OpError).not.toBe(OpError);
  expect(new copy.OpError('DISPOSED', '')).toBeInstanceOf(OpError);
  expect(new Error('')).not.toBeInstanceOf(OpError);
  const moved = await x.to(await copy.createDevice());
  expect([...(await scale(moved, { factor: 2 }).read())]).toEqual([2, 4]);
});
