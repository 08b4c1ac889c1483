/** A small operator, built as an outside author would: y = factor * x + bias. */
import type { Tensor } from '@visionops/core';
import {
  call,
  callBackward,
  expectDType,
  expectShape,
  FLOAT_DTYPES,
  finite,
  type Operator,
  optional,
  type Want,
} from '@visionops/core/operator';

type Arrays<Name extends string> = Record<Name, Float64Array>;
type Options = { factor?: number | undefined; bias?: Tensor | undefined };
type Definition<Inputs, Outputs> = Operator<Inputs, Outputs, Options, number, { factor: number }>;

const options = { factor: optional(finite(0), 1) };

export const scaleOp: Definition<Arrays<'x'> & Partial<Arrays<'bias'>>, Arrays<'y'>> = {
  id: 'scale@1',
  name: 'scale',
  inputs: { x: 'required', bias: 'option' },
  options,
  resolve({ x, bias }, { factor }) {
    expectDType('x', x, FLOAT_DTYPES);
    expectDType('bias', bias, [x.dtype]);
    const shape = expectShape('bias', bias, x.shape, 'like x');
    return { outputs: { y: { shape, dtype: x.dtype } }, params: factor };
  },
  reference: (factor, { x, bias }, { y }) => y?.set(x.map((value, i) => factor * value + (bias?.[i] ?? 0))),
};

const scaleBackwardOp: Definition<Arrays<'dy'> & Partial<Arrays<'bias'>>, Arrays<'x' | 'bias'>> = {
  id: 'scaleBackward@1',
  name: 'scaleBackward',
  inputs: { dy: 'required', bias: 'unused' },
  options,
  resolve: ({ dy }, { factor }) => ({ outputs: { x: dy, bias: dy }, params: factor }),
  reference(factor, { dy }, { x, bias }) {
    x?.set(dy.map((value) => factor * value));
    bias?.set(dy);
  },
};

export function scale(x: Tensor, options?: Options): Tensor {
  return call(scaleOp, { x }, options).y;
}

export function scaleBackward<W extends Want<'x' | 'bias', Tensor['dtype']>>(
  saved: { dy: Tensor },
  want: W,
  options?: Options,
) {
  return callBackward(scaleBackwardOp, saved, want, options);
}
