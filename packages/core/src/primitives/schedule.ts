/** Turns the graph behind some views into kernel calls, in order, with a temporary for what passes between them. */
import type { Backend, CallSpecs, OperandSpec, OutputSpec, Runner } from '../contract/backend.js';
import type { Planner } from '../operator/definition.js';
import { byteLength, checkSize } from '../values/shape.js';
import { contiguous } from './copy.js';
import { isWhole, type Node, nodesBehind, type Source, type View } from './graph.js';
import { map } from './map.js';

type Named<T> = Readonly<Record<string, T>>;

/** A call's result, and the source that is its buffer. */
interface Binding {
  readonly name: string;
  readonly accumulate: boolean;
}

interface Step {
  readonly run: Runner;
  readonly inputs: readonly [string, Source][];
  readonly outputs: readonly [string, Source][];
}

function inputsOf(nodes: readonly Node[]): View[] {
  return nodes.flatMap(({ inputs }) => Object.values(inputs));
}

/** Gives each wanted result a source of its own, which a kernel writes whole. */
function bind(
  results: Named<View>,
  wanted: Named<OutputSpec>,
): { views: View[]; bindings: Map<Source, Binding> } {
  const given = Object.keys(wanted).map((name) => results[name]);
  const uses = [...inputsOf(nodesBehind(given)), ...given].map(({ source }) => source);
  const bindings = new Map<Source, Binding>();
  const views = Object.entries(wanted).map(([name, { accumulate }]) => {
    let view = results[name];
    const { source } = view;
    const primitive = source.node?.primitive;
    const isOwn = primitive && isWhole(view) && !bindings.has(source);
    const canAdd = primitive?.selective || primitive?.id === 'map@1';
    const isUsedOnce = uses.indexOf(source) === uses.lastIndexOf(source);
    if (accumulate && !(isOwn && canAdd && isUsedOnce)) view = map(view);
    else if (!isOwn) view = contiguous(view);
    bindings.set(view.source, { name, accumulate });
    return view;
  });
  return { views, bindings };
}

/** The specs that a node's kernel gets, with those of its results that are `written`. */
export function specsOf(
  { primitive, inputs, outputs }: Node,
  written: (source: Source) => { accumulate: boolean } | undefined,
): CallSpecs {
  const specOf = ({ shape, dtype, strides, offset }: View): OperandSpec =>
    primitive.dense ? { shape, dtype } : { shape, dtype, strides, offset };
  const specs: { inputs: Record<string, OperandSpec>; outputs: Record<string, OutputSpec> } = {
    inputs: {},
    outputs: {},
  };
  for (const name in inputs) specs.inputs[name] = specOf(inputs[name]);
  for (const [name, view] of Object.entries(outputs)) {
    const how = written(view.source);
    checkSize('an intermediate result', view.shape);
    if (how) specs.outputs[name] = { ...specOf(view), accumulate: how.accumulate };
  }
  return specs;
}

/** Plans every kernel now, so that a backend that lacks one refuses the call before anything is enqueued. */
export function schedule(results: Named<View>, specs: CallSpecs, planner: Planner, backend: Backend): Runner {
  const { views, bindings } = bind(results, specs.outputs);
  const nodes = nodesBehind(views);
  const read = new Set(inputsOf(nodes).map(({ source }) => source));
  const lastUse = new Map<Source, Step>();

  const steps = nodes.map((node): Step => {
    const { primitive, settings } = node;
    const isNeeded = (source: Source): boolean => read.has(source) || !primitive.selective;
    const own = specsOf(
      node,
      (source) => bindings.get(source) ?? (isNeeded(source) ? { accumulate: false } : undefined),
    );
    const isEmpty = Object.values(own.outputs).every(({ shape }) => shape.includes(0));
    const step: Step = {
      run: isEmpty ? () => {} : planner(primitive, primitive.paramsOf(settings), own),
      inputs: Object.keys(own.inputs).map((name) => [name, node.inputs[name].source]),
      outputs: Object.keys(own.outputs).map((name) => [name, node.outputs[name].source]),
    };
    for (const [, source] of [...step.inputs, ...step.outputs]) lastUse.set(source, step);
    return step;
  });

  return (inputs, outputs) => {
    const temporaries = new Map<Source, unknown>();
    const bufferOf = (source: Source): unknown => {
      if (!source.node) return inputs[source.name];
      const binding = bindings.get(source);
      if (binding) return outputs[binding.name];
      if (!temporaries.has(source)) temporaries.set(source, backend.alloc(byteLength(source)));
      return temporaries.get(source);
    };
    const buffersOf = (sources: Step['inputs']): Named<unknown> => {
      const buffers: Record<string, unknown> = {};
      for (const [name, source] of sources) buffers[name] = bufferOf(source);
      return buffers;
    };
    try {
      for (const step of steps) {
        step.run(buffersOf(step.inputs), buffersOf(step.outputs));
        for (const [source, buffer] of temporaries) {
          if (lastUse.get(source) !== step) continue;
          temporaries.delete(source);
          backend.free(buffer);
        }
      }
    } finally {
      for (const buffer of temporaries.values()) backend.free(buffer);
    }
  };
}
