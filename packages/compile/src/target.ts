/** The device that a graph is compiled for: what it prefers, and which kernels it has. */
import { type Device, OpError } from '@visionops/core';
import {
  type Backend,
  backendOf,
  type CallSpecs,
  type ImagePreference,
  type OperandSpec,
  type Runner,
} from '@visionops/core/plugin';
import { type Planner, plannerOf } from '@visionops/core/recording';
import { mapValues, type Node, type View } from './graph.js';
import { blaming } from './origin.js';

/** What a pass may ask. */
export interface Capabilities {
  readonly images: ImagePreference | undefined;
  supports(node: Node): boolean;
}

export function specsOf({ inputs, outputs, dense }: Node): CallSpecs {
  const specOf = ({ shape, dtype, strides, offset }: View): OperandSpec =>
    dense ? { shape, dtype } : { shape, dtype, strides, offset };
  return {
    inputs: mapValues(inputs, specOf),
    outputs: mapValues(outputs, (view) => ({ ...specOf(view), accumulate: false })),
  };
}

/** Of two nodes with the same params. */
function isSameCall(a: Node, b: Node): boolean {
  return (
    a === b || (a.kernel.id === b.kernel.id && JSON.stringify(specsOf(a)) === JSON.stringify(specsOf(b)))
  );
}

export function isMissingKernel(error: unknown): boolean {
  return error instanceof OpError && error.code === 'NO_KERNEL';
}

export class Target implements Capabilities {
  readonly device: Device;
  readonly backend: Backend;
  readonly #planner: Planner;
  /** By a node's params, which outlast it when a pass only points it at other buffers. */
  readonly #planned = new WeakMap<object, { node: Node; runner: Runner }>();

  constructor(device: Device) {
    this.device = device;
    this.backend = backendOf(device);
    this.#planner = plannerOf(device);
  }

  get images(): ImagePreference | undefined {
    return this.backend.images;
  }

  runnerOf(node: Node): Runner {
    const key = node.params instanceof Object ? node.params : node;
    const known = this.#planned.get(key);
    if (known && isSameCall(known.node, node)) return known.runner;
    const runner = blaming(node.origins, () => this.#planner(node.kernel, node.params, specsOf(node)));
    this.#planned.set(key, { node, runner });
    return runner;
  }

  supports(node: Node): boolean {
    try {
      this.runnerOf(node);
      return true;
    } catch (error) {
      if (isMissingKernel(error)) return false;
      throw error;
    }
  }
}
