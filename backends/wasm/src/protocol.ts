/** What passes between the caller's thread and the workers. Buffers, plans and sequences go by number. */
import type { Sequence } from '@visionops/core/plugin';
import type { Address } from './binding.js';
import type { Description } from './description.js';
import type { FaultData } from './fault.js';

export interface SequenceDescription extends Omit<Sequence, 'steps'> {
  /** `slots` has the inputs and then the outputs. */
  readonly steps: readonly { readonly plan: number; readonly slots: readonly number[] }[];
}

/** These are answered, in order. */
export type Question =
  | readonly ['read', buffer: number]
  | readonly ['time', sequence: number, buffers: readonly number[]]
  | readonly ['fence']
  | readonly ['close'];

export type Command =
  | Question
  | readonly ['alloc', buffer: number, bytes: number]
  | readonly ['free', buffer: number]
  | readonly ['write', buffer: number, data: ArrayBuffer]
  | readonly ['copy', from: number, to: number]
  | readonly ['clear', buffer: number]
  | readonly ['plan', plan: number, description: Description]
  | readonly ['sequence', sequence: number, description: SequenceDescription]
  | readonly ['forget', planOrSequence: number]
  | readonly ['run', plan: number, buffers: readonly number[]]
  | readonly ['replay', sequence: number, buffers: readonly number[], ticket: number]
  /** It does not wait its turn. */
  | readonly ['cancel', ticket: number];

export interface Answer {
  readonly data?: ArrayBuffer;
  readonly fault?: FaultData;
}

export interface Totals {
  readonly cachedBytes: number;
  readonly peakBytes: number;
}

/** From a worker. */
export type Report =
  | { readonly kind: 'ready'; readonly memoryLimit?: number }
  | { readonly kind: 'answers'; readonly answers: readonly Answer[]; readonly totals: Totals }
  | { readonly kind: 'lost'; readonly reason: string };

/** A worker's first message. The leader has a port to each helper, so that the caller never holds the memory. */
export interface Role {
  readonly role: 'leader' | 'helper';
  readonly module: WebAssembly.Module;
  readonly ports: readonly MessagePort[];
}

/** From the leader to a helper. */
export interface Assignment {
  readonly memory: WebAssembly.Memory;
  readonly host: Address;
  readonly worker: number;
  readonly stackTop: Address;
}
