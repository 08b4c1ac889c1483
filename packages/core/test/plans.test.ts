import { createDevice, inferShape } from '@visionops/core';
import { call } from '@visionops/core/operator';
import { expect, test } from 'vitest';

const device = await createDevice();

class Hidden {
  #value;
  constructor(value) {
    this.#value = value;
  }
  read() {
    return this.#value;
  }
}

test.for([
  ['keys', { min: 0 }, { max: 0 }],
  ['nesting', [[1], 2], [[1, 2]]],
  ['kinds', [5], { 0: 5 }],
  ['maps', new Map([['a', 1]]), new Map([['a', 2]])],
  ['dates', new Date(1), new Date(2)],
  ['private fields', new Hidden(1), new Hidden(2)],
])('options that differ in their %s do not share a plan', ([, first, second]) => {
  const seen = [];
  const operator = {
    id: 'test/options@1',
    name: 'options',
    inputs: { x: 'required' },
    options: { value: (value) => value },
    resolve: ({ x }, { value }) => ({ outputs: { y: x }, params: value }),
    reference: (params) => seen.push(params),
  };
  for (const value of [first, second]) call(operator, { x: device.zeros([1]) }, { value });
  expect(seen[0]).toBe(first);
  expect(seen[1]).toBe(second);
});

test('an operator with its own kernel takes and gives lists', async () => {
  const reverseOp = {
    id: 'test/reverse@1',
    name: 'reverse',
    inputs: { xs: 'list' },
    options: {},
    resolve: ({ xs }) => ({ outputs: { ys: xs.toReversed() }, params: {} }),
    reference: (_, { xs }, { ys }) => ys.map((y, i) => y.set(xs.at(-1 - i))),
  };
  const xs = [device.tensor([1], [1]), device.tensor([2, 3], [2])];
  const { ys } = call(reverseOp, { xs }, {});
  expect(await Promise.all(ys.map((y) => y.read()))).toEqual([Float32Array.of(2, 3), Float32Array.of(1)]);
  expect(inferShape(reverseOp, { xs }).ys.map(({ shape }) => shape)).toEqual([[2], [1]]);
  expect(() => call(reverseOp, { xs: [] }, {})).toThrow('reverse: xs must be a list of tensors, got []');
  expect(() => call(reverseOp, { xs: [xs[0], 1] }, {})).toThrow('reverse: xs[1] must be a tensor');
});

test('bytes are uint8 unless they are named bool, which holds only 0 and 1', async () => {
  expect(device.tensor(Uint8Array.of(255), [1]).dtype).toBe('uint8');
  expect(await device.tensor([true, 0, 1], [3], 'bool').read()).toEqual(Uint8Array.of(1, 0, 1));
  expect(() => device.tensor(Uint8Array.of(1, 2), [2], 'bool')).toThrow(
    'data[1] must be a number that bool can hold',
  );
  expect(() => device.tensor([256], [1], 'uint8')).toThrow('data[0] must be a number that uint8 can hold');
});
