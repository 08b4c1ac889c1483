import type { Device, Layout } from '@visionops/core';
import { slice } from '@visionops/rearrange';
import type { Runner } from '../contenders/contender.js';
import { Graph } from '../contenders/onnx-graph.js';
import type { Onnxruntime } from '../contenders/onnxruntime.js';
import { deviceRunner, OURS } from '../contenders/ours.js';
import type { Pytorch } from '../contenders/pytorch.js';
import { upload } from '../device.js';
import { followsLayout, type HostTensors, hostTensor, inLayout, mapValues } from '../host-tensor.js';
import { Random } from '../layers/inputs.js';
import { compete, type Entry, LAYOUTS, type Timing } from '../measure.js';
import { sum } from '../statistics.js';
import type { FamilyLayer } from './layers.js';
import { OPERATORS, type Operator } from './operators.js';

/** The name among the timings of a plain copy that reads and writes as many bytes as the layer. */
export const COPY = 'copy';

/** A model holds these as constants. */
const PARAMETERS = ['weight', 'bias', 'mean', 'variance', 'classes'];

export interface Field {
  readonly device: Device;
  readonly pytorch?: Pytorch | undefined;
  readonly onnxruntime?: Onnxruntime | undefined;
}

export interface FamilyMeasurement extends Pick<FamilyLayer, 'family' | 'name' | 'op'> {
  readonly timings: readonly Timing[];
}

function optionsIn(layout: Layout, options: { axis?: number | number[] }): object {
  const moved = (axis: number): number => layout.indexOf('NCHW'[axis]);
  const { axis } = options;
  return axis === undefined
    ? options
    : { ...options, axis: Array.isArray(axis) ? axis.map(moved) : moved(axis) };
}

function ourRunner(
  device: Device,
  { op, family, options }: FamilyLayer,
  inputs: HostTensors,
  layout: Layout,
): Runner {
  const { ours }: Operator<never> = OPERATORS[op];
  const settings = optionsIn(layout, options) as never;
  const runner = deviceRunner(
    device,
    (tensors) => device.scope(() => ({ y: ours(tensors, settings, layout) })),
    upload(device, inputs),
    { queued: true },
  );
  // The peers give only the kept boxes, where we fill up with -1.
  const kept = async (): Promise<HostTensors> => {
    const data = ((await runner.results()).y.data as BigInt64Array).filter((index) => index >= 0);
    return { y: { data, shape: [data.length], dtype: 'int64' } };
  };
  return family === 'nms' ? { ...runner, results: kept } : runner;
}

function graphOf({ op, options }: FamilyLayer, inputs: HostTensors, layout: Layout, rank: number): Graph {
  const graph = new Graph();
  const values = mapValues(inLayout(layout, inputs), (tensor, name) => {
    if (PARAMETERS.includes(name)) return graph.constant(tensor);
    return followsLayout(name, tensor) ? graph.fromLayout(graph.feed(tensor), layout) : graph.feed(tensor);
  });
  return graph.finish(OPERATORS[op].onnx(graph, values, options as never, inputs), layout, rank);
}

/** Both we and PyTorch copy, so that the floor is not one library's weak spot. */
function copies({ device, pytorch }: Field, inputs: HostTensors): Entry[] {
  const source = (results: HostTensors): HostTensors => {
    const bytes = sum([...Object.values(inputs), results.y].map(({ data }) => data.byteLength));
    const length = Math.round(bytes / 2 / Float32Array.BYTES_PER_ELEMENT);
    return { x: hostTensor(new Float32Array(length).fill(1), [length]) };
  };
  const starts: Entry['prepare'][] = [
    (results) =>
      deviceRunner(device, ({ x }) => ({ y: slice(x, {}) }), upload(device, source(results)), {
        queued: true,
      }),
    (results) => pytorch?.load({ op: COPY, options: {} }, source(results), 'NCHW'),
  ];
  return starts.map((prepare) => ({ contender: COPY, layout: 'NCHW', prepare, isYardstick: true }));
}

/** Times a layer forward, in float32, on everyone in the field and in each layout that it has. */
export async function measureFamilyLayer(
  layer: FamilyLayer,
  field: Field,
  rounds: number,
): Promise<FamilyMeasurement> {
  const { family, name, op, options } = layer;
  const { device, pytorch, onnxruntime } = field;
  const random = new Random();
  const inputs = mapValues(layer.inputs, (input) =>
    typeof input === 'function' ? input(random) : random.uniform(input, -1, 1),
  );
  const entries = (layer.hasLayout ? LAYOUTS : (['NCHW'] as const)).flatMap((layout): Entry[] => {
    const moved = inLayout(layout, inputs);
    return [
      { contender: OURS, layout, prepare: () => ourRunner(device, layer, moved, layout) },
      { contender: 'PyTorch', layout, prepare: () => pytorch?.load({ op, options }, moved, layout) },
      {
        contender: 'ORT',
        layout,
        prepare: ({ y }) => onnxruntime?.load(graphOf(layer, inputs, layout, y.shape.length), layout),
      },
    ];
  });
  const floors = OPERATORS[op].bound === 'memory' ? copies(field, inputs) : [];
  const { timings } = await compete([...entries, ...floors], rounds);
  return { family, name, op, timings };
}
