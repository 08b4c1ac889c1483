import { type Device, OpError, type Tensor } from '@visionops/core';
import {
  type Call,
  derivedGradient,
  hold,
  joinPath,
  listOf,
  type Recorder,
  runCall,
  versionOf,
} from '@visionops/core/recording';
import {
  type Graph,
  release,
  releaseOthers,
  type Saved,
  type Step,
  savedBy,
  upstreamOf,
  type Variable,
  type View,
} from './graph.js';

/** Records the calls that depend on the inputs, and saves what each operator's gradient rule names. */
export class Tape implements Recorder {
  readonly #device: Device;
  readonly #variables = new Map<Tensor, Variable>();
  readonly #inputs = new Map<string, View>();
  readonly #originals = new Map<string, Tensor>();
  readonly #constants = new Set<Tensor>();
  readonly #steps: Step[] = [];

  constructor(device: Device) {
    this.#device = device;
  }

  /** A handle on `original` that is a variable of its own, even if another input is the same tensor. */
  watch(name: string, original: Tensor): Tensor {
    const tensor = original.reshape(original.shape);
    this.#originals.set(name, original);
    this.#inputs.set(name, this.#track(tensor));
    return tensor;
  }

  reshaped(tensor: Tensor, view: Tensor): void {
    const variable = this.#variables.get(tensor);
    if (variable) this.#variables.set(view, variable);
    else this.#constants.add(tensor);
  }

  call(call: Call): Record<string, Tensor> {
    const varying: [string, Tensor][] = [];
    for (const [name, tensor] of Object.entries(call.inputs)) {
      if (this.#variables.has(tensor)) varying.push([name, tensor]);
      else this.#constants.add(tensor);
    }
    if (varying.length === 0) return runCall(this.#device, call);
    // The target's other handles would go on passing for constants.
    if (Object.values(call.requests ?? {}).some(({ target }) => target)) {
      throw new OpError('INVALID_OPTION', "inside vjp, a result that depends on the inputs must be 'new'");
    }

    const { settings } = call;
    const results = runCall(this.#device, {
      ...call,
      operator: call.operator.gradient?.forward ?? call.operator,
    });
    const floats = Object.entries(results).filter(([, { dtype }]) => dtype.startsWith('float'));
    const derived = derivedGradient(
      call,
      varying.map(([name]) => name),
    );
    const gradient = derived ?? call.operator.gradient;
    const operator = gradient ? { ...call.operator, gradient } : call.operator;
    this.#steps.push({
      operator,
      settings: gradient?.settings?.(settings, call.inputs) ?? settings,
      inputs: new Map(varying.map(([name, tensor]) => [name, this.#viewOf(name, tensor)])),
      results: new Map(floats.map(([name, tensor]) => [name, this.#track(tensor)])),
      saved: save(gradient?.saves(settings) ?? [], derived ? call.inputs : { ...call.inputs, ...results }),
    });
    return results;
  }

  /** Ends the recording. What `values` need passes to the scope that is open now, and the rest is freed. */
  finish(values: ReadonlyMap<string, Tensor>): Omit<Graph, 'paths'> {
    const results = new Map<string, View>();
    for (const [path, value] of values) {
      const name = joinPath("vjp: fn's result", path);
      results.set(path, this.#variables.has(value) ? this.#viewOf(name, value) : this.#track(value));
    }
    const { steps } = upstreamOf(results.values(), this.#steps);
    releaseOthers(this.#steps, steps);
    for (const saved of savedBy(steps)) {
      const held = saved.tensor;
      saved.tensor = held.reshape(held.shape);
      held.dispose();
    }
    const captured = [...this.#originals].filter(([, tensor]) => this.#constants.has(tensor));
    const names = new Set(captured.map(([name]) => name));
    return { device: this.#device, inputs: this.#inputs, captured: names, steps, results };
  }

  abandon(): void {
    release(this.#steps);
  }

  #track(tensor: Tensor): View {
    const variable = { version: versionOf(tensor) };
    this.#variables.set(tensor, variable);
    return { variable, shape: tensor.shape, dtype: tensor.dtype };
  }

  #viewOf(name: string, tensor: Tensor): View {
    const variable = this.#variables.get(tensor);
    if (variable?.version === versionOf(tensor))
      return { variable, shape: tensor.shape, dtype: tensor.dtype };
    const why = 'and a write has no gradient';
    throw new OpError(
      'INVALID_ARGUMENT',
      `${name} depends on the inputs but was written to inside fn, ${why}`,
    );
  }
}

function save(names: readonly string[], tensors: Readonly<Record<string, Tensor>>): Map<string, Saved> {
  const present = Object.keys(tensors).filter((name) => names.includes(name) || names.includes(listOf(name)));
  return new Map(
    present.map((name) => [name, { tensor: hold(tensors[name]), version: versionOf(tensors[name]) }]),
  );
}
