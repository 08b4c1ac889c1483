/** An operator with two results, built as an outside author would. */
import { vjp } from '@visionops/autograd';
import { conv2d } from '@visionops/conv2d';
import type { Tensor } from '@visionops/core';
import { call, type Operator } from '@visionops/core/operator';
import { expect, test } from 'vitest';
import { expectRefusal, own, row, take } from './support.js';

type Arrays<Name extends string> = Record<Name, Float64Array>;
type X = Tensor<'float32'>;

const powersBackwardOp: Operator<Arrays<'dsquare' | 'dcube' | 'x' | 'square'>, Arrays<'x'>, undefined> = {
  id: 'powersBackward@1',
  name: 'powersBackward',
  inputs: { dsquare: 'required', dcube: 'required', x: 'required', square: 'required' },
  options: {},
  resolve: ({ x }) => ({ outputs: { x }, params: undefined }),
  reference: (_, { dsquare, dcube, x, square }, gradients) =>
    gradients.x?.set(x.map((value, i) => 2 * value * dsquare[i] + 3 * square[i] * dcube[i])),
};

const gradient = { backward: powersBackwardOp, of: ['x'], saves: () => ['x', 'square'] };

const powersOp: Operator<Arrays<'x'>, Arrays<'square' | 'cube'>, undefined> = {
  id: 'powers@1',
  name: 'powers',
  inputs: { x: 'required' },
  options: {},
  resolve: ({ x }) => ({ outputs: { square: x, cube: x }, params: undefined }),
  reference(_, { x }, { square, cube }) {
    square?.set(x.map((value) => value ** 2));
    cube?.set(x.map((value) => value ** 3));
  },
  gradient,
};

const powers = (x: X, operator = powersOp) => call(operator, { x }, undefined) as { square: X; cube: X };

test('it composes with ours, through both results', async () => {
  const { value, pull } = vjp(
    ({ x, w }) => {
      const { square, cube } = powers(conv2d(x, w));
      return conv2d(cube, w, { residual: square });
    },
    { x: row(1, 2), w: row(2) },
  );
  // w⁴x³ + w²x²
  expect(await take({ value, ...pull(row(1, 1)) })).toEqual({ value: [20, 144], x: [56, 208], w: [308] });
});

test('a result that is not used counts as a gradient of zeros', async () => {
  const { value, pull } = vjp(({ x }) => powers(x).cube, { x: row(2) });
  expect(await take({ value, ...pull(row(1)) })).toEqual({ value: [8], x: [12] });
});

test('a rule that saves too little, or takes no gradient of a used result, is named', () => {
  const partial = { ...powersBackwardOp, inputs: { dsquare: 'required', x: 'required' } } as const;
  for (const [change, code, words] of [
    [{ saves: () => ['x'] }, 'INVALID_ARGUMENT', "powers's gradient rule does not save square"],
    [{ backward: partial }, 'INVALID_OPTION', 'powers, which has no gradient of its result cube'],
  ] as const) {
    using tape = vjp(({ x }) => powers(x, { ...powersOp, gradient: { ...gradient, ...change } }).cube, {
      x: row(2),
    });
    expectRefusal(() => tape.pull(own(tape.value)), code, words);
  }
});
