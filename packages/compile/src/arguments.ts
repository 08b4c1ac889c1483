/** Checks what goes into a compiled function, and what the traced one gives back. */
import { type Device, OpError, type Tensor } from '@visionops/core';
import { asCaller } from '@visionops/core/operator';
import { expectTensor, refuse } from '@visionops/core/recording';
import { mapValues, type Named } from './graph.js';
import type { CallOptions } from './types.js';

export type TensorFunction = (inputs: Named<Tensor>, key: string | undefined) => unknown;

function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

export function isGeneratorFunction(fn: TensorFunction): boolean {
  return classOf(fn) === 'GeneratorFunction';
}

export function keyOf(options: CallOptions | undefined): string | undefined {
  const key = options?.key;
  return key === undefined || typeof key === 'string'
    ? key
    : refuse('INVALID_OPTION', 'key', 'a string', key);
}

function isRecord(value: unknown): value is Named<unknown> {
  return classOf(value) === 'Object';
}

/** The inputs as a plain record, and the device that they share. */
export function checkInputs(given: unknown): { device: Device; inputs: Named<Tensor> } {
  let device: Device | undefined;
  const inputs = mapValues(isRecord(given) ? given : {}, (tensor, name) => {
    expectTensor(`inputs.${name}`, tensor, device);
    device = tensor.device;
    return tensor;
  });
  if (!device) return refuse('INVALID_ARGUMENT', 'inputs', 'an object of tensors, such as { image }', given);
  return { device, inputs };
}

/** New handles on what `fn` returned, which may be tensors that somebody else owns. */
export function ownResults(device: Device, results: unknown): Named<Tensor> {
  return asCaller('compile', () => {
    if (typeof (results as Partial<PromiseLike<unknown>> | undefined)?.then === 'function') {
      // The rest of fn will fail on its disposed tensors; the error below is the one to see.
      (results as PromiseLike<unknown>).then(undefined, () => {});
      throw new OpError('INVALID_ARGUMENT', 'fn returned a promise; return tensors, and await outside fn');
    }
    if (!isRecord(results))
      return refuse('INVALID_ARGUMENT', "fn's result", 'an object of tensors, such as { scores }', results);
    return mapValues(results, (tensor, name) => {
      expectTensor(`fn's result ${name}`, tensor, device);
      return tensor.reshape(tensor.shape);
    });
  });
}
