/** Runs a function on tensors that have no values, and notes the kernels that it would have called. */
import { type Device, OpError, type Tensor } from '@visionops/core';
import { checkSize, type TensorSpec } from '@visionops/core/operator';
import { contiguous, type View as LoweredView } from '@visionops/core/primitives';
import {
  type AnyOperator,
  type Call,
  elementCount,
  expectTensor,
  flattenLists,
  groupLists,
  hold,
  identityOf,
  isWhole,
  nodesBehind,
  placeholder,
  type Recorder,
  type Source,
  versionOf,
  withRecorder,
} from '@visionops/core/recording';
import { ownResults, type TensorFunction } from './arguments.js';
import { type Buffer, type Graph, kindFrom, mapValues, type Named, type Node, type View } from './graph.js';
import { originOf } from './origin.js';
import { fresh, viewOf } from './views.js';

export interface Trace {
  readonly graph: Graph;
  readonly inputs: Named<Buffer>;
  /** Handles on the weights, for the caller to dispose. */
  readonly held: readonly Tensor[];
}

/** The results that a call asks for. */
function wantedOf<T>(offered: Named<T>, { requests }: Call): Named<T> {
  return mapValues<unknown, T>(requests ?? offered, (_, name) => {
    if (requests?.[name].target)
      throw new OpError('INVALID_OPTION', `inside compile, want.${name} must be 'new'`);
    if (Object.hasOwn(offered, name)) return offered[name];
    const names = Object.keys(offered).join(', ');
    throw new OpError('INVALID_OPTION', `want.${name} is no gradient of this call, which has ${names}`);
  });
}

class Tracer implements Recorder {
  readonly nodes: Node[] = [];
  /** Each weight's handle, and its version when it was first used. */
  readonly weights: Map<Tensor, number> = new Map();
  readonly #device: Device;
  readonly #buffers = new Map<object, Buffer>();

  constructor(device: Device) {
    this.#device = device;
  }

  /** A reshape has its tensor's identity, and so its buffer. */
  reshaped(): void {}

  call(call: Call): Record<string, Tensor> {
    const operator = call.operator as AnyOperator;
    const inputs = mapValues(call.inputs, (tensor, name) => this.viewOf(name, tensor));
    const specs = mapValues(inputs, ({ shape, dtype }) => ({ shape, dtype }));
    const { outputs, params, kernelId, lowering } = operator.resolve(groupLists(specs), call.settings);
    const wanted = wantedOf(flattenLists<TensorSpec>(outputs), call);
    const origins = [originOf(operator.name)];
    for (const name in wanted) checkSize(name, wanted[name].shape);

    const kernel = kernelId ? { ...operator, id: kernelId } : operator;
    const dense = { operator, settings: call.settings, backward: call.requests !== undefined };
    const results = lowering
      ? this.#lower(wanted as Named<LoweredView>, inputs, origins)
      : this.#add({ kernel, params, inputs, dense, origins }, wanted);
    return mapValues(results, (view) => this.tensorOf(view));
  }

  tensorOf(view: View): Tensor {
    const tensor = placeholder(this.#device, view);
    this.#buffers.set(identityOf(tensor), view.buffer);
    return tensor;
  }

  /** A tensor that the trace did not make is a weight. */
  viewOf(name: string, tensor: Tensor): View {
    expectTensor(name, tensor, this.#device);
    const identity = identityOf(tensor);
    const known = this.#buffers.get(identity);
    if (known) return viewOf(known, tensor.shape);
    const held = hold(tensor);
    const buffer: Buffer = {
      kind: 'weight',
      dtype: held.dtype,
      length: elementCount(held.shape),
      tensor: held,
    };
    this.weights.set(held, versionOf(held));
    this.#buffers.set(identity, buffer);
    return viewOf(buffer, tensor.shape);
  }

  #add(node: Omit<Node, 'outputs'>, results: Named<TensorSpec>): Named<View> {
    const kind = kindFrom(Object.values(node.inputs));
    const outputs = mapValues(results, (spec) => fresh(kind, spec));
    if (Object.values(outputs).some(({ buffer }) => buffer.length > 0)) this.nodes.push({ ...node, outputs });
    return outputs;
  }

  /** Adds the primitives behind an operator's results. */
  #lower(results: Named<LoweredView>, inputs: Named<View>, origins: Node['origins']): Named<View> {
    const computed = new Map<Source, Buffer>();
    const translate = ({ shape, dtype, strides, offset, source }: LoweredView): View => {
      const buffer = computed.get(source) ?? inputs[source.name].buffer;
      return { buffer, shape, dtype, strides, offset };
    };
    const whole = mapValues(results, (view) => (isWhole(view) ? view : contiguous(view)));
    for (const { primitive: kernel, settings, ...node } of nodesBehind(Object.values(whole))) {
      const views = Object.values(node.outputs);
      for (const { shape } of views) checkSize('an intermediate result', shape);
      const params = views.every(({ shape }) => shape.includes(0)) ? undefined : kernel.paramsOf(settings);
      const dense = kernel.dense && {
        ...(settings as Required<Node>['dense']),
        backward: !!kernel.selective,
      };
      const translated = { kernel, params, inputs: mapValues(node.inputs, translate), origins };
      const outputs = this.#add(dense ? { ...translated, dense } : translated, node.outputs);
      for (const name in outputs) computed.set(node.outputs[name].source, outputs[name].buffer);
    }
    return mapValues(whole, translate);
  }
}

export function trace(device: Device, fn: TensorFunction, specs: Named<TensorSpec>): Trace {
  const tracer = new Tracer(device);
  const inputs = mapValues(specs, (spec) => fresh('input', spec));
  const record = (): Named<View> => {
    const results = ownResults(device, fn(mapValues(inputs, (view) => tracer.tensorOf(view))));
    return mapValues(results, (tensor, name) => tracer.viewOf(name, tensor));
  };
  try {
    let outputs: Named<View> = {};
    device.scope(() => {
      outputs = withRecorder(device, tracer, record);
    });
    for (const [weight, version] of tracer.weights) {
      if (versionOf(weight) === version) continue;
      const fault = 'fn wrote to a tensor that it had already used, and a replay would not';
      throw new OpError('INVALID_ARGUMENT', `compile: ${fault}; write to it outside fn`);
    }
    const graph = { nodes: tracer.nodes, outputs };
    return { graph, inputs: mapValues(inputs, ({ buffer }) => buffer), held: [...tracer.weights.keys()] };
  } catch (error) {
    for (const weight of tracer.weights.keys()) weight.dispose();
    throw error;
  }
}
