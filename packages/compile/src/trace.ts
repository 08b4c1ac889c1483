/** Runs a function on tensors that have no values, and notes the kernels that it would have called. */
import { type Device, OpError, type Tensor } from '@visionops/core';
import { checkSize, elementCount, type TensorSpec } from '@visionops/core/operator';
import { contiguous, type View as LoweredView } from '@visionops/core/primitives';
import {
  type AnyOperator,
  type Call,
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
import { isGeneratorFunction, ownResults, type TensorFunction } from './arguments.js';
import { type Buffer, type Graph, kindFrom, mapValues, type Named, type Node, type View } from './graph.js';
import { originOf } from './origin.js';
import type { Work } from './slices.js';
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
  /** The handles that the trace has made. */
  readonly made: Tensor[] = [];
  readonly #device: Device;
  readonly #buffers = new Map<object, Buffer>();

  constructor(device: Device) {
    this.#device = device;
  }

  /** A reshape has its tensor's identity, and so its buffer. */
  reshaped(_: Tensor, view: Tensor): void {
    const buffer = this.#buffers.get(identityOf(view));
    if (buffer && buffer.kind !== 'weight') this.made.push(view);
  }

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
    this.made.push(tensor);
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

/** Runs `fn` to its end. Between a generator's yields the device is as usual, so no scope can stay open. */
function* record(tracer: Tracer, device: Device, fn: TensorFunction, call: () => unknown): Work<Named<View>> {
  let outputs: Named<View> = {};
  const finish = (results: unknown): void =>
    device.scope(() => {
      outputs = mapValues(ownResults(device, results), (tensor, name) => tracer.viewOf(name, tensor));
    });
  if (!isGeneratorFunction(fn)) {
    device.scope(() => finish(withRecorder(device, tracer, call)));
    return outputs;
  }
  const work = call() as Work<unknown>;
  try {
    let step = withRecorder(device, tracer, () => work.next());
    while (!step.done) {
      yield;
      step = withRecorder(device, tracer, () => work.next());
    }
    // Its own clean-up has run, so a weight among its results must be one that outlives it.
    finish(step.value);
    return outputs;
  } finally {
    work.return(undefined);
  }
}

export function* trace(
  device: Device,
  fn: TensorFunction,
  specs: Named<TensorSpec>,
  key?: string,
): Work<Trace> {
  const tracer = new Tracer(device);
  const inputs = mapValues(specs, (spec) => fresh('input', spec));
  try {
    const tensors = mapValues(inputs, (view) => tracer.tensorOf(view));
    const outputs = yield* record(tracer, device, fn, () => fn(tensors, key));
    for (const [weight, version] of tracer.weights) {
      // While a generator waits, others may write.
      if (versionOf(weight) === version || isGeneratorFunction(fn)) continue;
      const fault = 'fn wrote to a tensor that it had already used, and a replay would not';
      throw new OpError('INVALID_ARGUMENT', `compile: ${fault}; write to it outside fn`);
    }
    const graph = { nodes: tracer.nodes, outputs };
    return { graph, inputs: mapValues(inputs, ({ buffer }) => buffer), held: [...tracer.weights.keys()] };
  } catch (error) {
    for (const weight of tracer.weights.keys()) weight.dispose();
    throw error;
  } finally {
    for (const tensor of tracer.made) tensor.dispose();
  }
}
