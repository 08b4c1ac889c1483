/** Arithmetic, comparisons, activations and casts. `compile` fuses their chains. */
import type { DType, Tensor } from '@visionops/core';
import type { Shape } from '@visionops/core/operator';
import { axisIn, broadcastShapes } from '@visionops/core/primitives';
import * as ops from '@visionops/elementwise';
import { expand } from '@visionops/rearrange';
import { refuseFeature } from '../errors.js';
import { describeType, dtypeOf } from '../file/proto.js';
import { isFloat, type Operand, wideType } from '../values.js';
import type { Node, Translator, Translators } from './node.js';

type Binary = (a: Tensor | number, b: Tensor | number) => Tensor;

export function converted<D extends DType = 'float32'>(x: Tensor, dtype: DType): Tensor<D> {
  return (x.dtype === dtype ? x : ops.cast(x, { dtype })) as Tensor<D>;
}

export function widened(x: Tensor): Tensor<'float32'> {
  return converted(x, wideType(x.dtype));
}

export function ones(count: number): number[] {
  return Array.from({ length: count }, () => 1);
}

/** An input as a plain number where one will do, since the compiler can see into that. */
export function operand(node: Node, index: number, rank: number): Tensor | number {
  const value = node.input(index).shape.length <= rank ? node.immediate(index) : undefined;
  return value ?? node.tensor(index);
}

function unary(apply: (x: Tensor, node: Node) => Tensor): Translator {
  return { onHost: true, run: (node) => apply(node.tensor(0), node) };
}

/** Before opset 7, the second operand's axes may line up from `axis` on, and not from the last back. */
function alignedShape(node: Node): Shape {
  const [{ shape: a }, { shape: b }] = node.all();
  if (node.opset >= 7 || !node.has('axis') || !node.flag('broadcast')) return b;
  return [...b, ...ones(a.length - b.length - axisIn(a.length, node.int('axis')))];
}

function applyBinary(node: Node, apply: Binary): Tensor {
  const [a, b] = node.all();
  const aligned = alignedShape(node);
  node.fit(broadcastShapes([a.shape, aligned], 'the inputs'));
  if (aligned !== b.shape) return apply(node.tensor(0), node.tensor(1).reshape(aligned));
  const second = operand(node, 1, a.shape.length);
  return apply(typeof second === 'number' ? node.tensor(0) : operand(node, 0, b.shape.length), second);
}

function binary(apply: Binary): Translator {
  return { inputs: 2, onHost: true, run: (node) => applyBinary(node, apply) };
}

function fitBroadcast(node: Node): number {
  const shapes = node.all().map(({ shape }) => shape);
  const shape = shapes.reduce((all, next) => broadcastShapes([all, next], 'the inputs'));
  node.fit(shape);
  return shape.length;
}

function variadic(apply: Binary): Translator {
  const run = (node: Node): Tensor => {
    if (node.inputs.length === 2) return applyBinary(node, apply);
    fitBroadcast(node);
    return node
      .all()
      .map((input): Tensor => node.place(input))
      .reduce((all, next) => apply(all, next));
  };
  return { onHost: true, run };
}

function subtract(node: Node): Tensor {
  const y = applyBinary(node, ops.sub);
  // MMAction2's temporal shift makes its padding in this way.
  if (node.inputs[0] === node.inputs[1]) node.crops.noteZeros(y);
  return y;
}

/** The exponent's dtype may differ from the base's, which is the result's. */
function power(node: Node): Tensor {
  const [{ dtype }, exponentSpec] = node.all();
  return applyBinary(node, (given, exponent) => {
    if (exponentSpec.dtype === dtype) return ops.pow(given, exponent);
    const base = typeof given === 'number' ? node.tensor(0) : given;
    if (isFloat(dtype))
      return ops.pow(base, typeof exponent === 'number' ? exponent : converted(exponent, dtype));
    const exact: Tensor = node.tensor(1);
    const whole = ops.pow(base, converted(exact, dtype));
    if (!isFloat(exact.dtype)) return whole;
    const fractional = ops.pow(converted(base, 'float32'), converted(exact, 'float32'));
    return ops.where(ops.eq(exact, ops.floor(exact)), whole, converted(fractional, dtype));
  });
}

function clip(node: Node): Tensor {
  const bound = (name: string, index: number): Tensor | number | undefined => {
    if (node.has(name)) return node.float(name);
    return node.given(index) ? (node.immediate(index) ?? node.tensor(index).reshape([])) : undefined;
  };
  return ops.clamp<DType>(node.tensor(0), { min: bound('min', 1), max: bound('max', 2) });
}

function where(node: Node): Tensor {
  fitBroadcast(node);
  const rank = node.input(0).shape.length;
  const otherwise = operand(node, 2, rank);
  const then = typeof otherwise === 'number' ? node.tensor(1) : operand(node, 1, rank);
  return ops.where<DType>(node.tensor(0), then, otherwise);
}

function isInfinite(x: Tensor, node: Node): Tensor {
  const above = node.flag('detect_positive', true) && ops.eq(x, Number.POSITIVE_INFINITY);
  const below = node.flag('detect_negative', true) && ops.eq(x, Number.NEGATIVE_INFINITY);
  // With neither, the result is false everywhere.
  return above && below ? ops.logicalOr(above, below) : above || below || ops.lt(x, x);
}

function dropout(node: Node): Operand[] {
  if (node.number(2, 0) && node.number(1, 0.5) > 0) refuseFeature('training_mode');
  const x = node.input(0);
  if (node.outputCount < 2) return [x];
  const kept = node.constant<DType>(node.opset < 10 ? x.dtype : 'bool', [], [1]);
  return [x, expand(kept, { shape: x.shape })];
}

function castTo(node: Node, dtype: DType): Operand {
  return node.input(0).dtype === dtype ? node.input(0) : ops.cast(node.tensor(0), { dtype });
}

function optionalFloat(node: Node, name: string): number | undefined {
  return node.has(name) ? node.float(name) : undefined;
}

/** For `lacks`, of an attribute that names a type. */
export function lackedType(dataType: number): string | false {
  return !dtypeOf(dataType) && describeType(dataType);
}

export const ELEMENTWISE: Translators = {
  Abs: unary(ops.abs),
  Ceil: unary(ops.ceil),
  Cos: unary(ops.cos),
  Erf: unary(ops.erf),
  Exp: unary(ops.exp),
  Floor: unary(ops.floor),
  IsInf: unary(isInfinite),
  IsNaN: unary((x) => ops.ne(x, x)),
  Log: unary(ops.log),
  Neg: unary(ops.neg),
  Not: unary(ops.logicalNot),
  Reciprocal: unary(ops.reciprocal),
  Round: unary(ops.round),
  Sign: unary(ops.sign),
  Sin: unary(ops.sin),
  Sqrt: unary(ops.sqrt),

  Add: binary(ops.add),
  And: binary(ops.logicalAnd),
  Div: binary(ops.div),
  Equal: binary(ops.eq),
  Greater: binary(ops.gt),
  GreaterOrEqual: binary(ops.ge),
  Less: binary(ops.lt),
  LessOrEqual: binary(ops.le),
  Mul: binary(ops.mul),
  Or: binary(ops.logicalOr),
  Xor: binary(ops.logicalXor),
  Sub: { inputs: 2, onHost: true, run: subtract },
  Mod: {
    inputs: 2,
    onHost: true,
    run: (node) => applyBinary(node, node.flag('fmod') ? ops.fmod : ops.remainder),
  },
  Pow: { inputs: 2, onHost: true, run: power },
  Max: variadic(ops.maximum),
  Min: variadic(ops.minimum),
  Sum: variadic(ops.add),
  Clip: { onHost: true, run: clip },
  Where: { inputs: 3, onHost: true, run: where },

  Elu: unary((x, node) => ops.elu(x, { alpha: node.float('alpha', 1) })),
  Gelu: unary((x, node) =>
    ops.gelu(x, { approximate: node.choice('approximate', 'none', { none: 'none', tanh: 'tanh' } as const) }),
  ),
  HardSigmoid: unary((x, node) =>
    ops.hardSigmoid(x, { alpha: node.float('alpha', 0.2), beta: node.float('beta', 0.5) }),
  ),
  HardSwish: unary(ops.hardSwish),
  LeakyRelu: unary((x, node) => ops.leakyRelu(x, { negativeSlope: node.float('alpha', 0.01) })),
  Mish: unary(ops.mish),
  // A 1-D slope ran along the channels before opset 7, and has broadcast as usual since.
  PRelu: {
    inputs: 2,
    run: (node) => ops.prelu(node.tensor(0), node.tensor(1), { layout: node.opset < 7 ? 'NCHW' : 'NHWC' }),
  },
  Relu: unary(ops.relu),
  Selu: unary((x, node) =>
    ops.selu(x, { alpha: optionalFloat(node, 'alpha'), scale: optionalFloat(node, 'gamma') }),
  ),
  Sigmoid: unary(ops.sigmoid),
  Softplus: unary((x) => ops.softplus(x)),
  Tanh: unary(ops.tanh),

  Cast: {
    onHost: true,
    lacks: (node) => [lackedType(node.int('to'))],
    run: (node) => castTo(node, dtypeOf(node.int('to')) as DType),
  },
  CastLike: { inputs: 2, onHost: true, dtypeOnly: [1], run: (node) => castTo(node, node.input(1).dtype) },
  Dropout: { outputs: 2, settings: [1, 2], run: dropout },
  Identity: { run: (node) => node.inputs as Operand[] },
};
