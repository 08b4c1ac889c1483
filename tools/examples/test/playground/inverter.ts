import { floats, model, node } from '../../../../packages/onnx/test/build.js';

export const FREE = ['batch', 3, 'height', 'width'];

/** Gives the photo's negative, its mean colour and its size. */
export const inverter = model({
  inputs: { x: FREE },
  outputs: 'negative means size',
  initializers: { one: floats([1]) },
  nodes: [
    node('Sub', 'one x', 'negative'),
    node('GlobalAveragePool', 'x', 'means'),
    node('Shape', 'x', 'size'),
  ],
});
