/** What tracing gives and each pass transforms: kernel calls in order, on strided views of buffers. */
import type { DType, Tensor } from '@visionops/core';
import type { OperandSpec } from '@visionops/core/plugin';
import { type AnyOperator, byteLength, type KernelDefinition } from '@visionops/core/recording';
import type { Origin } from './types.js';

export type Named<T> = Readonly<Record<string, T>>;

export interface Buffer {
  /** A `constant` is computed from weights alone, and an `activation` from an input. */
  readonly kind: 'input' | 'weight' | 'constant' | 'activation';
  readonly dtype: DType;
  /** In elements. */
  readonly length: number;
  /** A weight's values. */
  readonly tensor?: Tensor;
}

export interface View extends Required<OperandSpec> {
  readonly buffer: Buffer;
}

export interface Node<Params = unknown> {
  readonly kernel: KernelDefinition;
  readonly params: Params;
  readonly inputs: Named<View>;
  /** Each is the whole of a buffer that no other node writes, until `writeInPlace`. */
  readonly outputs: Named<View>;
  /** Set for an operator's own kernel, which takes whole dense tensors. A primitive takes any views. */
  readonly dense?: { readonly operator: AnyOperator; readonly settings: unknown; readonly backward: boolean };
  readonly origins: readonly Origin[];
}

export interface Graph {
  /** Each after those whose results it reads. */
  readonly nodes: readonly Node[];
  /** Whole dense buffers. */
  readonly outputs: Named<View>;
}

export function bytesOf({ length, dtype }: Buffer): number {
  return byteLength({ shape: [length], dtype });
}

export function isConstant({ buffer }: View): boolean {
  return buffer.kind === 'weight' || buffer.kind === 'constant';
}

/** The kind of buffer that is computed from these. */
export function kindFrom(inputs: readonly View[]): Buffer['kind'] {
  return inputs.every(isConstant) ? 'constant' : 'activation';
}

export function mapValues<From, To>(
  named: Named<From>,
  change: (value: From, name: string) => To,
): Named<To> {
  const changed: Record<string, To> = {};
  for (const name in named) changed[name] = change(named[name], name);
  return changed;
}

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Who writes and who reads each buffer of a graph. */
export class Uses {
  readonly #writers = new Map<Buffer, Node>();
  readonly #readers = new Map<Buffer, Node[]>();
  readonly #returned: ReadonlySet<Buffer>;

  constructor({ nodes, outputs }: Graph) {
    this.#returned = new Set(Object.values(outputs).map(({ buffer }) => buffer));
    for (const node of nodes) {
      for (const name in node.outputs) this.#writers.set(node.outputs[name].buffer, node);
      for (const name in node.inputs) {
        const { buffer } = node.inputs[name];
        if (this.#readers.get(buffer)?.at(-1) !== node) append(this.#readers, buffer, node);
      }
    }
  }

  writerOf(buffer: Buffer): Node | undefined {
    return this.#writers.get(buffer);
  }

  readersOf(buffer: Buffer): readonly Node[] {
    return this.#readers.get(buffer) ?? [];
  }

  isReturned(buffer: Buffer): boolean {
    return this.#returned.has(buffer);
  }

  /** Whether one node, and nothing else, needs the buffer. */
  isPrivate(buffer: Buffer): boolean {
    return this.readersOf(buffer).length === 1 && !this.isReturned(buffer);
  }
}
