import type { Tensor } from '@visionops/core';
import { gt, relu } from '@visionops/elementwise';
import { expectTypeOf, test } from 'vitest';
import { compile } from '../dist/index.js';

declare const image: Tensor<'float32'>;

test('the results keep their names and dtypes', () => {
  const network = compile(({ image }: { image: Tensor<'float32'> }) => ({
    y: relu(image),
    mask: gt(image, 0),
  }));
  expectTypeOf(network({ image })).toEqualTypeOf<{ y: Tensor<'float32'>; mask: Tensor<'bool'> }>();
  // @ts-expect-error: the input has another name
  network({ x: image });
});

test('an input needs no annotation', () => {
  expectTypeOf(compile(({ image }) => ({ y: relu(image) }))({ image }).y).toEqualTypeOf<Tensor>();
});

test('a generator gives what it returns', () => {
  const network = compile(function* (inputs: { image: Tensor<'float32'> }) {
    yield;
    return { y: relu(inputs.image) };
  });
  expectTypeOf(network({ image }).y).toEqualTypeOf<Tensor<'float32'>>();
});
