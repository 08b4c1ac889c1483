import type { Layout, Pair } from '@visionops/core';
import { type HostTensor, type HostTensors, hostTensor, mapValues } from '../host-tensor.js';
import { type ConvolutionLayer, isPlainConvolution, type RoiLayer } from '../layers/layer.js';
import type { Job } from './contender.js';
import { Worker } from './worker.js';

export type Attributes = Readonly<Record<string, number | string | readonly number[]>>;

/** An ONNX graph under construction. Its methods return the names of the values that they add. */
export class Graph {
  readonly nodes: { op: string; inputs: string[]; output: string; attributes: Attributes }[] = [];
  readonly constants: Record<string, HostTensor> = {};
  readonly feeds: Record<string, HostTensor> = {};
  #values = 0;

  feed(tensor: HostTensor): string {
    this.feeds[`v${++this.#values}`] = tensor;
    return `v${this.#values}`;
  }

  constant(tensor: HostTensor): string {
    this.constants[`v${++this.#values}`] = tensor;
    return `v${this.#values}`;
  }

  integers(values: readonly number[]): string {
    return this.constant(hostTensor(new Float32Array(values), [values.length], 'int64'));
  }

  node(op: string, inputs: string[], attributes: Attributes = {}, output = `v${++this.#values}`): string {
    this.nodes.push({ op, inputs, output, attributes });
    return output;
  }

  /**
   * The whole graph: `body` works in NCHW, between an input and an output `y` in `layout`. onnxruntime folds the
   * transposes into the reordering that its convolutions do anyway.
   */
  define(x: HostTensor, layout: Layout, body: (x: string) => string): this {
    return this.finish(body(this.fromLayout(this.feed(x), layout)), layout, 4);
  }

  /** An image in `layout`, as NCHW. */
  fromLayout(image: string, layout: Layout): string {
    return layout === 'NHWC' ? this.node('Transpose', [image], { perm: [0, 3, 1, 2] }) : image;
  }

  /** Makes the last node's `result` the output `y`, in `layout`. */
  finish(result: string, layout: Layout, rank: number): this {
    if (layout === 'NHWC') this.node('Transpose', [result], { perm: [0, 2, 3, 1] });
    this.nodes[this.nodes.length - 1].output = 'y';
    // The Node binding copies every output that it returns, even a preallocated one. Timed runs fetch only this
    // one element, so y stays in onnxruntime's arena as ours stays on the device.
    const bounds = [0, 1].map((bound) => this.integers(Array(rank).fill(bound)));
    this.node('Slice', ['y', ...bounds], {}, 'corner');
    return this;
  }
}

/** Starts the process that turns graphs into the bytes of ONNX files. */
export function onnxBuilder(): (
  graph: Pick<Graph, 'nodes' | 'feeds' | 'constants'>,
  outputs: string[],
) => Promise<HostTensor> {
  const builder = Worker.python('onnx_builder.py', 1);
  return ({ nodes, feeds, constants }, outputs) =>
    builder.ask(
      'build',
      nodes,
      mapValues(feeds, ({ shape }) => shape),
      constants,
      outputs,
    );
}

/** OpenVINO reads a deformable convolution only as an operator of its own. */
type Dialect = 'standard' | 'openvino';

function both(pair: Pair): readonly number[] {
  return typeof pair === 'number' ? [pair, pair] : pair;
}

function convolution(
  graph: Graph,
  x: string,
  { op, options, weights }: ConvolutionLayer,
  inputs: HostTensors,
  dialect: Dialect,
): string {
  const weight = weights === 'rewritten' ? graph.feed(inputs.weight) : graph.constant(inputs.weight);
  // ONNX omits an optional input by an empty name.
  const bias = inputs.bias ? graph.constant(inputs.bias) : '';
  const window = {
    kernel_shape: inputs.weight.shape.slice(2),
    strides: both(options.stride),
    dilations: both(options.dilation),
    pads: [...both(options.padding), ...both(options.padding)],
    group: options.groups,
  };
  const plain = bias ? [x, weight, bias] : [x, weight];
  if (op === 'conv2d') return graph.node('Conv', plain, window);
  if (op === 'conv2dTranspose') {
    const attributes = { ...window, output_padding: both(options.outputPadding ?? 0) };
    return graph.node('ConvTranspose', plain, attributes);
  }
  const [offset, mask] = [inputs.offset, inputs.mask].map((tensor) => graph.feed(tensor));
  const { deformableGroups = 1 } = options;
  if (dialect === 'standard')
    return graph.node('DeformConv', [x, weight, offset, bias, mask], {
      ...window,
      offset_group: deformableGroups,
    });
  const attributes = { ...window, deformable_groups: deformableGroups };
  const y = graph.node('org.openvinotoolkit::DeformableConv2D', [x, offset, weight, mask], attributes);
  return bias
    ? graph.node('Add', [y, graph.constant({ ...inputs.bias, shape: [1, ...inputs.bias.shape, 1, 1] })])
    : y;
}

function roi(graph: Graph, x: string, { op, boxes, options }: RoiLayer, rois: HostTensor): string {
  const { outputSize, spatialScale, samplingRatio = 0 } = options;
  if (op === 'roiPool') {
    const attributes = { pooled_shape: both(outputSize), spatial_scale: spatialScale };
    return graph.node('MaxRoiPool', [x, graph.feed(rois)], attributes);
  }
  const values = rois.data as Float32Array;
  const corners = values.filter((_, i) => i % 5 !== 0);
  const images = values.filter((_, i) => i % 5 === 0);
  return graph.node(
    'RoiAlign',
    [x, graph.feed(hostTensor(corners, [boxes, 4])), graph.integers([...images])],
    {
      output_height: outputSize,
      output_width: outputSize,
      spatial_scale: spatialScale,
      sampling_ratio: samplingRatio,
      coordinate_transformation_mode: 'half_pixel',
    },
  );
}

/** ONNX has no gradients and no temporal shift, and its runtimes have only plain convolutions in NHWC. */
export function hasLayerGraph({ layer: { op }, pass, layout, dtype }: Job): boolean {
  if (pass !== 'forward' || dtype !== 'float32' || op === 'temporalShift') return false;
  return layout === 'NCHW' || isPlainConvolution(op);
}

export function layerGraph({ layer, layout, inputs }: Job, dialect: Dialect = 'standard'): Graph {
  const graph = new Graph();
  return graph.define(inputs.x, layout, (x) =>
    'weight' in layer
      ? convolution(graph, x, layer, inputs, dialect)
      : roi(graph, x, layer as RoiLayer, inputs.rois),
  );
}
