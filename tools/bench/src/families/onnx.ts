/** The nodes that PyTorch's exporter writes for each operator. onnxruntime then fuses them as it would in a model. */
import type { NmsOptions } from '@visionops/nms';
import type { Attributes, Graph } from '../contenders/onnx-graph.js';
import { type HostTensors, hostTensor } from '../host-tensor.js';
import { IMAGE_EXTENT } from './inputs.js';

/** Adds nodes, and names their result. `values` name the layer's inputs in the graph, and `inputs` are those in NCHW. */
export type Export<Options = object> = (
  graph: Graph,
  values: Readonly<Record<string, string>>,
  options: Options,
  inputs: HostTensors,
) => string;

export type Axes = { axis: number[] };
export type Pool = Record<'kernelSize' | 'stride' | 'padding', number>;
export type Resize = {
  size: [number, number];
  mode: 'nearest' | 'bilinear';
  alignCorners?: true;
  antialias?: true;
};

const LARGE_INDEX = 2 ** 30;

function filled(graph: Graph, value: number, length?: number): string {
  return graph.constant(hostTensor(new Float32Array(length ?? 1).fill(value), length ? [length] : []));
}

export function node(op: string): Export {
  return (graph, values) => graph.node(op, Object.values(values));
}

export function alongAxis(op: string): Export<{ axis: number }> {
  return (graph, values, { axis }) => graph.node(op, Object.values(values), { axis });
}

export function reduction(op: string): Export<Axes> {
  return (graph, { x }, { axis }) => graph.node(op, [x, graph.integers(axis)]);
}

export function pool(op: string, more: Attributes = {}): Export<Pool> {
  return (graph, { x }, { kernelSize, stride, padding }) =>
    graph.node(op, [x], {
      kernel_shape: [kernelSize, kernelSize],
      strides: [stride, stride],
      pads: Array(4).fill(padding),
      ...more,
    });
}

export const silu: Export = (graph, { x }) => graph.node('Mul', [x, graph.node('Sigmoid', [x])]);

export const gelu: Export = (graph, { x }) => {
  const erf = graph.node('Erf', [graph.node('Div', [x, filled(graph, Math.SQRT2)])]);
  const gated = graph.node('Mul', [x, graph.node('Add', [erf, filled(graph, 1)])]);
  return graph.node('Mul', [gated, filled(graph, 0.5)]);
};

export const resize: Export<Resize> = (graph, { x }, { size, mode, alignCorners, antialias }, inputs) => {
  const smooth = {
    mode: 'linear',
    coordinate_transformation_mode: alignCorners ? 'align_corners' : 'half_pixel',
    ...(antialias && { antialias: 1, exclude_outside: 1 }),
  };
  const nearest = { mode, coordinate_transformation_mode: 'asymmetric', nearest_mode: 'floor' };
  const { shape } = inputs.x;
  const scales = [1, 1, size[0] / shape[2], size[1] / shape[3]];
  // Its channel-blocked kernel takes only whole scales.
  const target = scales.every(Number.isInteger)
    ? [graph.constant(hostTensor(new Float32Array(scales), [4]))]
    : ['', graph.integers([shape[0], shape[1], ...size])];
  return graph.node('Resize', [x, '', ...target], mode === 'nearest' ? nearest : smooth);
};

export const gridSample: Export<{ paddingMode: string }> = (graph, { x, grid }, { paddingMode }) =>
  graph.node('GridSample', [x, grid], { padding_mode: paddingMode, align_corners: 1 });

export const linear: Export = (graph, { x, weight, bias }) =>
  graph.node('Add', [graph.node('MatMul', [x, graph.node('Transpose', [weight])]), bias]);

export const batchNorm: Export = (graph, { x, mean, variance, weight, bias }) =>
  graph.node('BatchNormalization', [x, weight, bias, mean, variance]);

export const groupNorm: Export<{ groups: number }> = (graph, { x, weight, bias }, { groups }, inputs) => {
  const grouped = graph.node('Reshape', [x, graph.integers([0, groups, -1])]);
  const normal = graph.node('InstanceNormalization', [
    grouped,
    filled(graph, 1, groups),
    filled(graph, 0, groups),
  ]);
  const image = graph.node('Reshape', [normal, graph.integers(inputs.x.shape)]);
  const perChannel = (values: string): string => graph.node('Unsqueeze', [values, graph.integers([1, 2])]);
  return graph.node('Add', [graph.node('Mul', [image, perChannel(weight)]), perChannel(bias)]);
};

export const topk: Export<{ k: number }> = (graph, { x }, { k }) =>
  graph.node('TopK', [x, graph.integers([k])]);

export const subsample: Export<Axes & { step: number }> = (graph, { x }, { axis, step }) => {
  const each = (value: number): string => graph.integers(axis.map(() => value));
  return graph.node('Slice', [x, each(0), each(LARGE_INDEX), graph.integers(axis), each(step)]);
};

export const reflectionPad: Export<Axes & { size: number }> = (graph, { x }, { axis, size }, inputs) => {
  const pads = inputs.x.shape.map((_, i) => (axis.includes(i) ? size : 0));
  return graph.node('Pad', [x, graph.integers([...pads, ...pads])], { mode: 'reflect' });
};

export const pixelShuffle: Export<{ upscaleFactor: number }> = (graph, { x }, { upscaleFactor }) =>
  graph.node('DepthToSpace', [x], { blocksize: upscaleFactor, mode: 'CRD' });

export const transpose: Export<{ axes: number[] }> = (graph, { x }, { axes }) =>
  graph.node('Transpose', [x], { perm: axes });

/** Classes are kept apart by moving each one's boxes to a place of its own. */
export const nms: Export<NmsOptions> = (graph, { x, scores, classes }, { iouThreshold }) => {
  const unsqueezed = (value: string, axes: number[]): string =>
    graph.node('Unsqueeze', [value, graph.integers(axes)]);
  const offsets = (): string =>
    graph.node('Mul', [graph.node('Cast', [classes], { to: 1 }), filled(graph, IMAGE_EXTENT)]);
  const boxes = classes ? graph.node('Add', [x, unsqueezed(offsets(), [1])]) : x;
  const limits = [graph.integers([LARGE_INDEX]), filled(graph, iouThreshold)];
  const kept = graph.node('NonMaxSuppression', [
    unsqueezed(boxes, [0]),
    unsqueezed(scores, [0, 1]),
    ...limits,
  ]);
  const column = graph.node('Gather', [kept, graph.integers([2])], { axis: 1 });
  return graph.node('Reshape', [column, graph.integers([-1])]);
};
