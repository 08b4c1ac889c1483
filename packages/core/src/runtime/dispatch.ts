import type { CallSpecs, Kernel, OutputSpec, Runner } from '../contract/backend.js';
import type { Tensor } from '../contract/device.js';
import type { AnyOperator, KernelDefinition } from '../operator/definition.js';
import { flattenLists, groupLists } from '../operator/inputs.js';
import { PlanCache } from '../operator/plan-cache.js';
import type { Call } from '../operator/request.js';
import { expectDType, expectShape } from '../operator/specs.js';
import { OpError, refuse } from '../values/errors.js';
import { checkSize, elementCount, type TensorSpec } from '../values/shape.js';
import type { Owner } from './owner.js';
import { storageOf } from './tensor.js';

interface Plan {
  readonly outputs: CallSpecs['outputs'];
  readonly run: Runner;
}

/** Takes a call from checked arguments to enqueued work: kernel lookup, the plan cache and allocation. */
export class Dispatcher {
  readonly #device: Owner;
  readonly #registered: Kernel[] = [];
  readonly #plans = new PlanCache((call) => this.#makePlan(call));

  constructor(device: Owner) {
    this.#device = device;
  }

  register(kernels: readonly Kernel[]): void {
    for (const kernel of kernels) {
      if (typeof kernel?.plan !== 'function' || typeof kernel.op !== 'string') {
        refuse('INVALID_ARGUMENT', 'a kernel', 'an object with op, backend and plan', kernel);
      }
      if (kernel.backend !== this.#device.backend) {
        refuse('DEVICE_MISMATCH', `the backend of ${kernel.op}`, `'${this.#device.backend}'`, kernel.backend);
      }
    }
    this.#registered.unshift(...kernels.toReversed());
    this.#plans.clear();
  }

  run(call: Call): Record<string, Tensor> {
    const inputs: Record<string, unknown> = {};
    for (const name in call.inputs) inputs[name] = this.#bufferOf(name, call.inputs[name]);
    const plan = this.#plans.get(call);
    if (call.requests) this.#checkTargets(call, plan);

    const results: Record<string, Tensor> = {};
    const outputs: Record<string, unknown> = {};
    try {
      for (const name in plan.outputs) {
        const { shape, dtype } = plan.outputs[name];
        const tensor = call.requests?.[name].target ?? this.#device.store.create(shape, dtype);
        results[name] = tensor;
        const storage = storageOf(name, tensor);
        storage.version++;
        outputs[name] = storage.buffer;
      }
      plan.run(inputs, outputs);
      return results;
    } catch (error) {
      for (const name in results) if (!call.requests?.[name].target) results[name].dispose();
      throw error;
    }
  }

  #bufferOf(name: string, tensor: Tensor): unknown {
    if (tensor.device === this.#device) return storageOf(name, tensor).buffer;
    const where = `another device (${tensor.device.backend}) than the first tensor (${this.#device.backend})`;
    throw new OpError('DEVICE_MISMATCH', `${name} is on ${where}; move it with tensor.to(device)`);
  }

  #checkTargets({ inputs, requests }: Call, plan: Plan): void {
    const users = new Map(Object.entries(inputs).map(([name, input]) => [this.#bufferOf(name, input), name]));
    for (const name in requests) {
      const { target } = requests[name];
      if (!target) continue;
      const label = `the target of want.${name}`;
      const buffer = this.#bufferOf(label, target);
      if (users.has(buffer))
        throw new OpError('ALIASED', `${label} shares storage with ${users.get(buffer)}`);
      users.set(buffer, label);
      expectDType(label, target, [plan.outputs[name].dtype]);
      expectShape(label, target, plan.outputs[name].shape);
    }
  }

  #makePlan({ operator, inputs: tensors, settings, requests }: Call): Plan {
    // Plain specs, so that a cached plan keeps no tensor alive.
    const inputs: Record<string, TensorSpec> = {};
    for (const [name, { shape, dtype }] of Object.entries(tensors)) inputs[name] = { shape, dtype };
    const resolved = (operator as AnyOperator).resolve(groupLists(inputs), settings);
    const offered = flattenLists<TensorSpec>(resolved.outputs);

    const outputs: Record<string, OutputSpec> = {};
    for (const name of Object.keys(requests ?? offered)) {
      if (!Object.hasOwn(offered, name)) {
        const names = Object.keys(offered).join(', ');
        throw new OpError('INVALID_OPTION', `want.${name} is no gradient of this call, which has ${names}`);
      }
      const { shape, dtype } = offered[name];
      checkSize(name, shape);
      outputs[name] = { shape: Object.freeze([...shape]), dtype, accumulate: !!requests?.[name].accumulate };
    }
    const { params, kernelId: id, lowering } = resolved;
    const run = lowering
      ? lowering({ inputs, outputs }, this.#findRunner.bind(this), this.#device.driver)
      : this.#findRunner((id ? { ...operator, id } : operator) as AnyOperator, params, { inputs, outputs });
    const hasWork = Object.values(outputs).some(({ shape }) => elementCount(shape) > 0);
    return { outputs, run: hasWork ? run : () => {} };
  }

  #findRunner(operator: KernelDefinition, params: unknown, specs: CallSpecs): Runner {
    const { backend, driver } = this.#device;
    const reasons: string[] = [];
    for (const kernel of [...this.#registered, driver.kernelFor(operator)]) {
      if (kernel?.op !== operator.id) continue;
      const planned = kernel.plan(params, specs, driver);
      if (typeof planned === 'function') return planned;
      reasons.push(planned.declined);
    }
    const why = reasons.join('; ') || `it has no kernel for ${operator.id}`;
    const remedy = 'The reference backend runs every operator and dtype';
    throw new OpError('NO_KERNEL', `the ${backend} backend cannot run this call: ${why}. ${remedy}`);
  }
}
