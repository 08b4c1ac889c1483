/** The attributes that convolutions and pools share. Their kernels are 2-D, so a line is an image of one row. */
import type { Padding } from '@visionops/conv2d';
import type { DType, Tensor } from '@visionops/core';
import { formatShape } from '@visionops/core/operator';
import { refuseModel } from '../errors.js';
import type { Attributes } from './attributes.js';
import type { Node } from './node.js';

export type Both = [number, number];

/** The attributes of one spatial axis. */
export interface Axis {
  readonly stride: number;
  readonly dilation: number;
  readonly before: number;
  readonly after: number;
}

export const IDLE_AXIS: Axis = { stride: 1, dilation: 1, before: 0, after: 0 };

const AUTO_PADS = {
  '': undefined,
  NOTSET: undefined,
  VALID: 'valid',
  SAME_UPPER: 'same',
  SAME_LOWER: 'same-lower',
} as const;

export function autoPadOf(node: Attributes): (typeof AUTO_PADS)[keyof typeof AUTO_PADS] {
  return node.choice('auto_pad', 'NOTSET', AUTO_PADS);
}

/** An attribute with `count` numbers. An absent or empty one is all `fallback`. */
export function listOf(node: Attributes, name: string, count: number, fallback: number): number[] {
  const values = node.ints(name) ?? [];
  if (values.length === 0) return Array.from({ length: count }, () => fallback);
  return values.length === count
    ? values
    : refuseModel(`attribute ${name} must have ${count} numbers, got [${values}]`);
}

/** One for each of input 0's spatial axes, of which there may be `most`. */
export function axesOf(node: Node, most: number): Axis[] {
  const { shape } = node.input(0);
  const count = shape.length - 2;
  if (count < 1 || count > most)
    refuseModel(`input 0 must have a rank from 3 to ${most + 2}, got ${formatShape(shape)}`);
  const dilations = listOf(node, 'dilations', count, 1);
  const pads = listOf(node, 'pads', 2 * count, 0);
  const strides = listOf(node, 'strides', count, 1);
  return strides.map((stride, axis) => ({
    stride,
    dilation: dilations[axis],
    before: pads[axis],
    after: pads[axis + count],
  }));
}

export function windowOf(
  axes: readonly Axis[],
  rule?: Padding,
): { stride: Both; dilation: Both; padding: Padding } {
  const [rows, columns] = axes.length === 1 ? [IDLE_AXIS, ...axes] : axes;
  return {
    stride: [rows.stride, columns.stride],
    dilation: [rows.dilation, columns.dilation],
    padding: rule ?? { top: rows.before, bottom: rows.after, left: columns.before, right: columns.after },
  };
}

export function asImage<D extends DType>(x: Tensor<D>): Tensor<D> {
  return x.shape.length === 3 ? x.reshape(x.shape.toSpliced(2, 0, 1)) : x;
}

/** The inverse of `asImage`, if the node's input is a line. */
export function likeInput(node: Node, y: Tensor): Tensor {
  return node.input(0).shape.length === 3 ? y.reshape(y.shape.toSpliced(2, 1)) : y;
}

/** For `lacks`. */
export function moreAxesThan(most: number, node: Attributes, weightRank = 0): string | false {
  const lengths = ['kernel_shape', 'strides', 'dilations'].map((name) => node.ints(name)?.length ?? 0);
  const count = Math.max(weightRank - 2, ...lengths);
  return count > most && `${count} spatial axes`;
}
