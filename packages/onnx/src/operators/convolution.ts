import { conv2d } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import type { DType, Tensor } from '@visionops/core';
import { deformableConv2d } from '@visionops/deformable-conv';
import { refuseModel } from '../errors.js';
import { elementCount } from '../values.js';
import type { Node, Translator, Translators } from './node.js';
import {
  type Axis,
  asImage,
  autoPadOf,
  axesOf,
  type Both,
  likeInput,
  listOf,
  moreAxesThan,
  windowOf,
} from './window.js';

export const lacksVolumes: Required<Translator>['lacks'] = (node, ranks) => [moreAxesThan(2, node, ranks[1])];

/** Some exporters write an empty tensor for a missing one. */
function unlessEmpty(node: Node, index: number): Tensor<'float32'> | undefined {
  return node.given(index) && elementCount(node.input(index).shape) > 0 ? node.tensor(index) : undefined;
}

/** Refuses pads that would make the result too large, before it is allocated. */
function fitPadded(node: Node, axes: readonly Axis[], channels: number): void {
  const [batch, , ...sizes] = node.input(0).shape;
  const spatial = axes.map(({ before, after, stride }, axis) =>
    Math.floor((sizes[axis] + before + after) / Math.max(stride, 1)),
  );
  if (axes.some(({ before, after }) => before + after > 0)) node.fit([batch, channels, ...spatial]);
}

export function convolve(node: Node, x: Tensor, weight: Tensor, bias?: Tensor): Tensor {
  const axes = axesOf(node, 2);
  fitPadded(node, axes, weight.shape[0]);
  const options = { ...windowOf(axes, autoPadOf(node)), groups: node.int('group', 1), bias };
  return likeInput(node, conv2d<DType, DType>(asImage(x), asImage(weight), options));
}

function transposed(node: Node): Tensor {
  const given = axesOf(node, 2);
  const [x, weight] = [node.tensor(0), node.tensor(1)];
  const groups = node.int('group', 1);
  const rule = autoPadOf(node);
  const extras = listOf(node, 'output_padding', given.length, 0);
  const wanted = node.ints('output_shape')?.slice(-given.length) ?? [];
  const axes = given.map((axis, i) => {
    const full = axis.stride * (x.shape[i + 2] - 1) + axis.dilation * (weight.shape[i + 2] - 1) + 1;
    const size = wanted[i] ?? (rule?.startsWith('same') ? x.shape[i + 2] * axis.stride : undefined);
    if (size === undefined)
      return { ...axis, size: full + extras[i] - axis.before - axis.after, extra: extras[i] };
    // What the result lacks to reach its size goes at its far end.
    const total = Math.max(0, full + extras[i] - size);
    const before = rule === 'same' ? Math.floor(total / 2) : Math.ceil(total / 2);
    return { ...axis, before, after: total - before, size, extra: size + total - full };
  });
  node.fit([x.shape[0], weight.shape[1] * groups, ...axes.map(({ size }) => Math.max(size, 0))]);
  const outputPadding = [0, ...axes.map(({ extra }) => extra)].slice(-2);
  const options = { ...windowOf(axes), groups, outputPadding, bias: unlessEmpty(node, 2) };
  return likeInput(node, conv2dTranspose(asImage(x), asImage(weight), options));
}

function deformed(node: Node): Tensor {
  return deformableConv2d(node.tensor(0), node.tensor(2), node.tensor(1), {
    ...windowOf(axesOf(node, 2)),
    groups: node.int('group', 1),
    deformableGroups: node.int('offset_group', 1),
    bias: unlessEmpty(node, 3),
    mask: unlessEmpty(node, 4),
  });
}

/** mmcv writes `[height, width]` or one number. For padding, mmdeploy may write `[top, bottom, left, right]`. */
function pairOf(node: Node, name: string, fallback: number): Both {
  const values = node.ints(name) ?? [fallback];
  if (values.length === 4 && values[0] === values[1] && values[2] === values[3])
    return [values[0], values[2]];
  if (values.length === 1 || values.length === 2) return [values[0], values[values.length - 1]];
  return refuseModel(`attribute ${name} must be a height and a width, got [${values}]`);
}

/** The inputs are x, offset, mask if it is modulated, weight, and perhaps bias. */
function mmcvDeformed(isModulated: boolean): Translator {
  const weight = isModulated ? 3 : 2;
  const run = (node: Node): Tensor =>
    deformableConv2d(node.tensor(0), node.tensor(1), node.tensor(weight), {
      stride: pairOf(node, 'stride', 1),
      dilation: pairOf(node, 'dilation', 1),
      padding: pairOf(node, 'padding', 0),
      groups: node.int('groups', node.int('group', 1)),
      mask: isModulated ? node.tensor(2) : undefined,
      bias: unlessEmpty(node, weight + 1),
    });
  return { inputs: weight + 1, run };
}

export const CONVOLUTIONS: Translators = {
  Conv: {
    inputs: 2,
    lacks: lacksVolumes,
    run: (node) => convolve(node, node.tensor(0), node.tensor(1), unlessEmpty(node, 2)),
  },
  ConvTranspose: { inputs: 2, lacks: lacksVolumes, run: transposed },
  DeformConv: { inputs: 3, lacks: lacksVolumes, run: deformed },
  'mmcv::MMCVDeformConv2d': mmcvDeformed(false),
  'mmcv::MMCVModulatedDeformConv2d': mmcvDeformed(true),
  'mmdeploy::MMCVDeformConv2d': mmcvDeformed(false),
  'mmdeploy::MMCVModulatedDeformConv2d': mmcvDeformed(true),
};
