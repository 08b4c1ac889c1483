import { type Device, type FloatDType, OpError, type Tensor } from '@visionops/core';
import { asCaller, expectDType, FLOAT_DTYPES } from '@visionops/core/operator';
import { expectTensor, isRecording, refuse, withRecorder } from '@visionops/core/recording';
import { type Graph, release, savedBy } from './graph.js';
import { planPull } from './plan.js';
import { sweep } from './sweep.js';
import { Tape } from './tape.js';
import type { Pull, Tensors, Vjp } from './types.js';

type Named = Record<string, Tensor>;

const DISPOSE: typeof Symbol.dispose = (Symbol.dispose ?? Symbol.for('Symbol.dispose')) as never;

/**
 * Runs the synchronous `fn` on `inputs`, and returns its `value` with a `pull` that takes a gradient of the
 * value back to the inputs: a vector-Jacobian product. `fn` runs as in `device.scope`, so every other tensor
 * that it makes is disposed. Tensors from its closure are constants.
 */
export function vjp<Inputs extends Tensors<Inputs>, D extends FloatDType>(
  fn: (inputs: NoInfer<Inputs>) => Tensor<D>,
  inputs: Inputs,
): Vjp<Inputs, D> {
  const device = asCaller('vjp', () => checkArguments(fn, inputs));
  const { value, graph } = record(device, (watched) => fn(watched as Inputs), inputs);

  let spent: string | undefined;
  const dispose = (): void => {
    spent ??= 'has been disposed';
    release(graph.steps);
  };
  const pull = (dy: unknown, want?: unknown): Named =>
    asCaller('pull', () => {
      if (spent) throw new OpError('DISPOSED', `the tape ${spent}; call vjp again`);
      refuseNesting(device);
      const plan = planPull(graph, dy, want);
      spent = 'was freed by an earlier pull';
      try {
        return device.scope(() => sweep(graph, plan));
      } finally {
        dispose();
      }
    });
  // A scope that returns `pull` finds the saved tensors here, and lets them live.
  pull.saved = savedBy(graph.steps).map(({ tensor }) => tensor);
  return { value: value as Tensor<D>, pull: pull as unknown as Pull<Inputs, D>, dispose, [DISPOSE]: dispose };
}

function checkArguments(fn: unknown, inputs: unknown): Device {
  if (typeof fn !== 'function') refuse('INVALID_ARGUMENT', 'fn', 'a function', fn);
  const isRecord = Object.prototype.toString.call(inputs) === '[object Object]';
  let device: Device | undefined;
  for (const [name, tensor] of Object.entries(isRecord ? (inputs as object) : {})) {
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
  fn: (inputs: Named) => unknown,
  inputs: Named,
): { value: Tensor; graph: Graph } {
  const tape = new Tape(device);
  let value: Tensor | undefined;
  try {
    value = device.scope(() => {
      const watched = Object.entries(inputs).map(([name, tensor]) => [name, tape.watch(name, tensor)]);
      return withRecorder(device, tape, () => {
        const result = fn(Object.fromEntries(watched));
        return asCaller('vjp', () => ownResult(device, result));
      });
    });
    return { value, graph: tape.finish(value) };
  } catch (error) {
    value?.dispose();
    tape.abandon();
    throw error;
  }
}

/** A new handle on what `fn` returned, which may be a tensor that somebody else owns. */
function ownResult(device: Device, result: unknown): Tensor {
  if (typeof (result as Partial<PromiseLike<unknown>> | undefined)?.then === 'function') {
    // The rest of fn will fail on its disposed tensors; the error below is the one to see.
    (result as PromiseLike<unknown>).then(undefined, () => {});
    throw new OpError('INVALID_ARGUMENT', 'fn returned a promise; return a tensor, and await outside vjp');
  }
  expectTensor("fn's result", result, device);
  expectDType("fn's result", result, FLOAT_DTYPES);
  return result.reshape(result.shape);
}
