import { type Device, type FloatDType, OpError, type Tensor } from '@visionops/core';
import { asCaller, expectDType, FLOAT_DTYPES } from '@visionops/core/operator';
import {
  expectTensor,
  flattenTree,
  isBranch,
  isRecording,
  joinPath,
  mapTree,
  refuse,
  withRecorder,
} from '@visionops/core/recording';
import { type Graph, type Paths, release, savedBy } from './graph.js';
import { planPull } from './plan.js';
import { sweep } from './sweep.js';
import { Tape } from './tape.js';
import type { Results, Tensors, Vjp } from './types.js';

const DISPOSE: typeof Symbol.dispose = (Symbol.dispose ?? Symbol.for('Symbol.dispose')) as never;

/**
 * Runs the synchronous `fn` on `inputs`, and returns its `value` with a `pull` that takes a gradient of the
 * value back to the inputs: a vector-Jacobian product. `fn` runs as in `device.scope`, so every other tensor
 * that it makes is disposed. Tensors from its closure are constants. `inputs` may nest objects and arrays.
 */
export function vjp<Inputs extends Tensors<Inputs>, D extends FloatDType>(
  fn: (inputs: NoInfer<Inputs>) => Tensor<D>,
  inputs: Inputs,
): Vjp<Inputs, D>;
/** With several results, in objects and arrays. They share the tape, and `pull` takes a gradient for any of them. */
export function vjp<Inputs extends Tensors<Inputs>, Value extends object & Results<Value>>(
  fn: (inputs: NoInfer<Inputs>) => Value,
  inputs: Inputs,
): Vjp<Inputs, FloatDType, Value>;
export function vjp(fn: (inputs: never) => unknown, inputs: object): unknown {
  const device = asCaller('vjp', () => checkArguments(fn, inputs));
  const { value, graph } = record(device, fn, inputs);

  let spent: string | undefined;
  const dispose = (): void => {
    spent ??= 'has been disposed';
    release(graph.steps);
  };
  const pull = (dy: unknown, want?: unknown): unknown =>
    asCaller('pull', () => {
      if (spent) throw new OpError('DISPOSED', `the tape ${spent}; call vjp again`);
      refuseNesting(device);
      const plan = planPull(graph, dy, want);
      spent = 'was freed by an earlier pull';
      try {
        const gradients = device.scope(() => sweep(graph, plan));
        return mapTree('want', plan.paths, (path: string) => gradients[path]);
      } finally {
        dispose();
      }
    });
  // A scope that returns `pull` finds the saved tensors here, and lets them live.
  pull.saved = savedBy(graph.steps).map(({ tensor }) => tensor);
  return { value, pull, dispose, [DISPOSE]: dispose };
}

function checkArguments(fn: unknown, inputs: unknown): Device {
  if (typeof fn !== 'function') refuse('INVALID_ARGUMENT', 'fn', 'a function', fn);
  const isRecord = isBranch(inputs) && !Array.isArray(inputs);
  let device: Device | undefined;
  for (const [name, tensor] of flattenTree('inputs', isRecord ? inputs : {})) {
    expectTensor(`inputs.${name}`, tensor, device);
    expectDType(`inputs.${name}`, tensor, FLOAT_DTYPES);
    device = tensor.device;
  }
  if (!device)
    return refuse('INVALID_ARGUMENT', 'inputs', 'an object of tensors, such as { weight }', inputs);
  refuseNesting(device);
  return device;
}

function refuseNesting(device: Device): void {
  if (!isRecording(device)) return;
  const why = 'there are no second derivatives';
  throw new OpError(
    'INVALID_ARGUMENT',
    `cannot run inside the fn of another vjp, since ${why}, nor inside that of compile`,
  );
}

function record(
  device: Device,
  fn: (inputs: never) => unknown,
  inputs: object,
): { value: unknown; graph: Graph } {
  const tape = new Tape(device);
  const paths = mapTree('inputs', inputs, (_, path) => path) as Paths;
  const results = new Map<string, Tensor>();
  try {
    const value = device.scope(() => {
      const watched = mapTree('inputs', inputs, (tensor: Tensor, path) => tape.watch(path, tensor));
      return withRecorder(device, tape, () => {
        const returned = fn(watched as never);
        return asCaller('vjp', () => ownResults(device, returned, results));
      });
    });
    return { value, graph: { ...tape.finish(results), paths } };
  } catch (error) {
    for (const result of results.values()) result.dispose();
    tape.abandon();
    throw error;
  }
}

/** New handles on what `fn` returned, which may be tensors that somebody else owns. They also go into `results`. */
function ownResults(device: Device, returned: unknown, results: Map<string, Tensor>): unknown {
  if (typeof (returned as Partial<PromiseLike<unknown>> | undefined)?.then === 'function') {
    // The rest of fn will fail on its disposed tensors; the error below is the one to see.
    (returned as PromiseLike<unknown>).then(undefined, () => {});
    throw new OpError('INVALID_ARGUMENT', 'fn returned a promise; return a tensor, and await outside vjp');
  }
  const value = mapTree("fn's result", returned, (result: unknown, path) => {
    expectTensor(joinPath("fn's result", path), result, device);
    results.set(path, result.reshape(result.shape));
    return results.get(path);
  });
  if (results.size === 0) refuse('INVALID_ARGUMENT', "fn's result", 'a tensor, or hold some', returned);
  // Among several, an integer result such as a detector's labels just has no gradient.
  expectDType("fn's result", results.get(''), FLOAT_DTYPES);
  return value;
}
