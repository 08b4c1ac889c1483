import { constants } from 'node:buffer';
import { runInNewContext } from 'node:vm';
import { createDevice, type DType, type ErrorCode, OpError } from '@visionops/core';
import { describe, expect, onTestFinished, test, vi } from 'vitest';

const device = await createDevice();

describe.each([
  ['float32', Float32Array.of(1, -2)],
  ['float64', Float64Array.of(1, -2)],
  ['float16', Uint16Array.of(0x3c00, 0xc000)],
  ['int8', Int8Array.of(1, -2)],
  ['int32', Int32Array.of(1, -2)],
  ['int64', BigInt64Array.of(1n, -2n)],
] as const)('%s', (dtype, array) => {
  test('comes from its typed array or from plain values', async () => {
    const typed = device.tensor<DType>(array, [2], dtype === 'float16' ? dtype : undefined);
    expect(typed.dtype).toBe(dtype);
    expect(await typed.read()).toStrictEqual(array);
    expect(await device.tensor([1, -2], [2], dtype).read()).toStrictEqual(array);
  });

  test('starts as zeros, and can be written and moved to another device', async () => {
    const tensor = device.zeros([2], dtype);
    expect(Array.from<unknown, number>(await tensor.read(), Number)).toEqual([0, 0]);
    tensor.write(array);
    const other = await createDevice();
    const moved = await tensor.to(other);
    expect(moved.device).toBe(other);
    expect(await moved.read()).toStrictEqual(array);
  });
});

test('float32 is the default', async () => {
  expect(await device.tensor([0.1], [1]).read()).toStrictEqual(Float32Array.of(0.1));
  expect(device.zeros([1]).dtype).toBe('float32');
});

test('int64 takes bigints past 2^53', async () => {
  expect(await device.tensor([2n ** 63n - 1n], [1], 'int64').read()).toEqual(
    BigInt64Array.of(2n ** 63n - 1n),
  );
});

test('data and shape are copied', async () => {
  const [data, shape] = [Float32Array.of(1, 2, 3, 4), [2]];
  const tensor = device.tensor(data.subarray(1, 3), shape);
  data.fill(0);
  shape[0] = 9;
  (await tensor.read()).fill(0);
  expect(tensor.shape).toEqual([2]);
  expect(Object.isFrozen(tensor.shape)).toBe(true);
  expect([...(await tensor.read())]).toEqual([2, 3]);
});

test('a typed array of another realm is taken', async () => {
  const foreign: Float64Array = runInNewContext('Float64Array.of(7)');
  expect(await device.tensor(foreign, [1]).read()).toStrictEqual(Float64Array.of(7));
});

test('scalars and empty tensors are legal', async () => {
  expect([...(await device.tensor([5], []).read())]).toEqual([5]);
  expect([...(await device.zeros([2 ** 30, 0, 2 ** 30]).read())]).toEqual([]);
});

test('a read gives the values as of its call, into a given view', async () => {
  const tensor = device.tensor([1, 2], [2]);
  const whole = new Float32Array(4);
  const view = whole.subarray(1, 3);
  const reading = tensor.read(view);
  tensor.write([8, 9]);
  expect(await reading).toBe(view);
  expect([...whole]).toEqual([0, 1, 2, 0]);
});

test('a reshape shares storage, and a copy does not', async () => {
  const tensor = device.tensor([1, 2, 3, 4], [4]);
  const [square, copy] = [tensor.reshape([2, -1]), await tensor.to(device)];
  tensor.write([5, 6, 7, 8]);
  expect(square.shape).toEqual([2, 2]);
  expect([...(await square.read())]).toEqual([5, 6, 7, 8]);
  expect([...(await copy.read())]).toEqual([1, 2, 3, 4]);
});

test.each<[ErrorCode, string, unknown, unknown, string?]>([
  ['SHAPE_MISMATCH', 'data must hold 6 values for shape [2, 3], got 1', [1], [2, 3]],
  ['SHAPE_MISMATCH', 'shape must be an array of integers, none negative, got [-1]', [1], [-1]],
  ['SHAPE_MISMATCH', 'shape must be an array of integers, none negative, got [1.5]', [1], [1.5]],
  ['SHAPE_MISMATCH', 'shape must be an array of integers, none negative, got undefined', [1], undefined],
  [
    'DTYPE_MISMATCH',
    'data must be Int32Array for int32, got a Float32Array',
    new Float32Array(1),
    [1],
    'int32',
  ],
  [
    'DTYPE_MISMATCH',
    "data must be the typed array of a dtype (a Uint16Array of float16 bits needs the dtype 'float16'), got a Uint16Array",
    new Uint16Array(1),
    [1],
  ],
  [
    'DTYPE_MISMATCH',
    "dtype must be one of float32, float64, float16, int8, int32, int64, uint8, bool, got 'half'",
    [1],
    [1],
    'half',
  ],
  ['INVALID_ARGUMENT', 'data must be a typed array or an array of numbers, got null', null, [1]],
  ['INVALID_ARGUMENT', 'data[0] must be a number that float32 can hold, got [1]', [[1]], [1]],
  ['INVALID_ARGUMENT', 'data[1] must be a number that int8 can hold, got 128', [127, 128], [2], 'int8'],
  ['INVALID_ARGUMENT', 'data[0] must be a number that int32 can hold, got 0.5', [0.5], [1], 'int32'],
  [
    'INVALID_ARGUMENT',
    `data[0] must be a number that int64 can hold, got ${2 ** 53}`,
    [2 ** 53],
    [1],
    'int64',
  ],
  [
    'TOO_LARGE',
    'the tensor would be [65536, 32768], but a tensor holds at most 2147483647 elements',
    [],
    [65536, 32768],
  ],
])('device.tensor refuses with %s: %s', (code, message, data, shape, dtype?) => {
  const make = () => device.tensor(data as never, shape as never, dtype as never);
  expect(make).toThrow(new OpError(code, `device.tensor: ${message}`));
});

test('a failed allocation is OUT_OF_MEMORY, and keeps its cause', () => {
  const cause = new RangeError('Array buffer allocation failed');
  class Exhausted extends ArrayBuffer {
    constructor() {
      super(0);
      throw cause;
    }
  }
  const expected = new OpError('OUT_OF_MEMORY', `device.zeros: out of memory (${cause.message})`, { cause });
  onTestFinished(() => void vi.unstubAllGlobals());
  vi.stubGlobal('ArrayBuffer', Exhausted);
  expect(() => device.zeros([1])).toThrow(expected);
});

test.runIf(constants.MAX_LENGTH === 2 ** 32)(
  'an array whose bytes the engine cannot view is TOO_LARGE',
  () => {
    // Its pages are never touched.
    const values = new Float64Array(2 ** 29 + 1);
    expect(() => device.tensor(values, [values.length])).toThrow(
      expect.objectContaining({ code: 'TOO_LARGE', message: expect.stringContaining('4294967304 bytes') }),
    );
  },
);

const pair = device.zeros([2]);

test.each<[ErrorCode, string, () => unknown]>([
  ['SHAPE_MISMATCH', 'write: data must hold 2 values for shape [2], got 1', () => pair.write([1])],
  [
    'DTYPE_MISMATCH',
    'write: data must be Float32Array for float32, got an Int8Array',
    () => pair.write(new Int8Array(2) as never),
  ],
  [
    'SHAPE_MISMATCH',
    'read: into must hold 2 values for shape [2], got 3',
    () => pair.read(new Float32Array(3)),
  ],
  [
    'DTYPE_MISMATCH',
    'read: into must be Float32Array for float32, got [0, 0]',
    () => pair.read([0, 0] as never),
  ],
  ['SHAPE_MISMATCH', 'reshape: shape must be one of 2 elements, like [2], got [3]', () => pair.reshape([3])],
  [
    'SHAPE_MISMATCH',
    'reshape: shape must be one of 2 elements, like [2], got [4, -1]',
    () => pair.reshape([4, -1]),
  ],
  [
    'SHAPE_MISMATCH',
    'reshape: shape must be an array of integers, none negative, got [-1, -1]',
    () => pair.reshape([-1, -1]),
  ],
  ['INVALID_ARGUMENT', "to: device must be a device, got 'cuda'", () => pair.to('cuda' as never)],
])('a tensor refuses with %s: %s', (code, message, misuse) => {
  expect(misuse).toThrow(new OpError(code, `tensor.${message}`));
});
