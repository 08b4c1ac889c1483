/** 8-bit models, by their definitions: in floats between the conversions, and in int32 for the products. */
import type { DType, Tensor } from '@visionops/core';
import { axisIn } from '@visionops/core/primitives';
import { add, cast, div, eq, maximum, minimum, mul, neg, round, sub, where } from '@visionops/elementwise';
import { matmul } from '@visionops/matmul';
import { amax, amin } from '@visionops/reduce';
import { dtypeOf } from '../file/proto.js';
import { elementCount } from '../values.js';
import type { Attributes } from './attributes.js';
import { convolve, lacksVolumes } from './convolution.js';
import { converted, lackedType, ones } from './elementwise.js';
import type { Node, Translators } from './node.js';

type Floats = Tensor<'float32'>;

/** A scale or a zero point: one for all of `of`'s elements, or one for each along an axis. */
function parameter(node: Node, index: number, dtype: DType, of: number, axis: number): Floats | number {
  if (!node.given(index)) return 0;
  const immediate = node.immediate(index);
  if (immediate !== undefined) return immediate;
  const values = converted(node.tensor(index), dtype);
  if (elementCount(values.shape) === 1) return values.reshape([]);
  if (values.shape.length > 1) return values;
  const rank = node.input(of).shape.length;
  return values.reshape([-1, ...ones(rank - 1 - axisIn(rank, axis))]);
}

function centred(node: Node, of: number, zeroPoint: number, dtype: DType, axis: number): Floats {
  const x = converted(node.tensor(of), dtype);
  const zero = parameter(node, zeroPoint, dtype, of, axis);
  return zero === 0 ? x : sub(x, zero);
}

/** The cast saturates. */
function quantize(x: Floats, scale: Floats | number, zero: Floats | number, dtype: DType): Tensor {
  return cast(add(round(div(x, scale)), zero), { dtype });
}

function quantizeLinear(node: Node): Tensor {
  const [scale, zero] = [1, 2].map((index) => parameter(node, index, 'float32', 0, node.int('axis', 1)));
  const dtype = node.given(2) ? node.input(2).dtype : (dtypeOf(node.int('output_dtype', 0)) ?? 'uint8');
  return quantize(converted(node.tensor(0), 'float32'), scale, zero, dtype);
}

function dequantizeLinear(node: Node): Tensor {
  const axis = node.int('axis', 1);
  const y = mul(centred(node, 0, 2, 'float32', axis), parameter(node, 1, 'float32', 0, axis));
  return converted(y, dtypeOf(node.int('output_dtype', 0)) ?? node.input(1).dtype);
}

function dynamicQuantizeLinear(node: Node): Tensor[] {
  const x = node.tensor(0);
  const least = minimum(amin(x), 0);
  const span = sub(maximum(amax(x), 0), least);
  const scale = where(eq(span, 0), 1, div(span, 255));
  const zero = round(div(neg(least), scale));
  return [quantize(x, scale, zero, 'uint8'), scale, cast(zero, { dtype: 'uint8' })];
}

function lacksBlocks(node: Attributes): (string | false)[] {
  return [
    node.flag('block_size') && 'block_size',
    node.flag('output_dtype') && lackedType(node.int('output_dtype')),
  ];
}

export const QUANTIZED: Translators = {
  QuantizeLinear: { inputs: 2, lacks: lacksBlocks, run: quantizeLinear },
  DequantizeLinear: { inputs: 2, lacks: lacksBlocks, run: dequantizeLinear },
  DynamicQuantizeLinear: { outputs: 3, run: dynamicQuantizeLinear },
  ConvInteger: {
    inputs: 2,
    lacks: lacksVolumes,
    run: (node) => convolve(node, centred(node, 0, 2, 'int32', 1), centred(node, 1, 3, 'int32', 0)),
  },
  MatMulInteger: {
    inputs: 2,
    run: (node) => matmul(centred(node, 0, 2, 'int32', -2), centred(node, 1, 3, 'int32', -1)),
  },
};
