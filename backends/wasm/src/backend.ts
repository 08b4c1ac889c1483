/** The plugin contract, on the caller's thread. */
import { OpError } from '@visionops/core';
import type {
  Backend,
  CallSpecs,
  ImagePreference,
  Kernel,
  OperatorIdentity,
  Replay,
  Runner,
  Sequence,
} from '@visionops/core/plugin';
import type { Binary } from './binary.js';
import type { Client } from './client.js';
import { type Description, describeCall } from './description.js';
import { Fault, type FaultData } from './fault.js';
import { MOST_BLOCK_BYTES, outOfMemory } from './heap.js';
import type { Totals } from './protocol.js';
import type { Blocks, Runtime } from './runtime.js';

export const BACKEND_NAME = 'wasm';

/** The operators of other dtypes are made of these in float64: int32 is pooled in it, for one. */
const WITH_FLOAT64: ReadonlySet<string> = new Set(['map@1', 'reduce@1', 'copy@1', 'window@1']);

/** `compile` plans many calls that it never runs, so a description is sent only when it is needed. */
interface Planned {
  readonly id: number;
  unsent: Description | undefined;
}

const forgotten = new FinalizationRegistry<Client>((client) => client.close());

function toOpError({ code, message }: FaultData): OpError {
  return new OpError(code, message);
}

function hasFloat64({ inputs, outputs }: CallSpecs): boolean {
  return [...Object.values(inputs), ...Object.values(outputs)].some(({ dtype }) => dtype === 'float64');
}

export class WasmBackend implements Backend<number> {
  readonly info: Readonly<Record<string, string | number>>;
  readonly images: ImagePreference = { layout: 'NHWC', mixed: true };
  readonly #client: Client;
  readonly #checker: Runtime;
  readonly #kernels: readonly string[];
  readonly #plans = new WeakMap<Runner, Planned>();
  /** Of plans and sequences that the server has. */
  readonly #unused = new FinalizationRegistry<number>((id) => this.#client.send(['forget', id]));
  #nextId = 1;

  constructor({ build, checker }: Binary, client: Client) {
    this.info = { isa: build, ...client.facts };
    this.#client = client;
    this.#checker = checker;
    this.#kernels = checker.kernels();
    forgotten.register(this, client);
  }

  kernelFor({ id }: OperatorIdentity): Kernel<unknown, number> | undefined {
    const line = this.#kernels.indexOf(id);
    if (line < 0) return undefined;
    return {
      op: id,
      backend: BACKEND_NAME,
      plan: (params, specs) => {
        if (hasFloat64(specs) && !WITH_FLOAT64.has(id))
          return { declined: 'it has no float64; use float32, or the cpu-native or reference backend' };
        const description = describeCall(id, line, params, specs);
        const declined = this.#check(description);
        if (declined !== undefined) return { declined };
        const planned = { id: this.#nextId++, unsent: description };
        return this.#runner(planned, Object.keys(specs.inputs), Object.keys(specs.outputs));
      },
    };
  }

  /** Throws for an invalid call. Gives the reason why the kernel declines a valid one. */
  #check(description: Description): string | undefined {
    const blocks: Blocks = [];
    try {
      const reason = this.#checker.exports.declined(this.#checker.plan(description, blocks));
      return reason ? this.#checker.heap.textAt(reason) : undefined;
    } catch (error) {
      throw toOpError(error instanceof Fault ? error : { code: 'DEVICE_LOST', message: String(error) });
    } finally {
      this.#checker.release(blocks);
    }
  }

  /** Apart from `plan`, so that a cached runner keeps no params alive. */
  #runner(planned: Planned, inputNames: readonly string[], outputNames: readonly string[]): Runner<number> {
    const runner: Runner<number> = (inputs, outputs) => {
      const buffers = [
        ...inputNames.map((name) => inputs[name]),
        ...outputNames.map((name) => outputs[name]),
      ];
      this.#client.send(['run', this.#sent(planned), buffers]);
    };
    this.#plans.set(runner, planned);
    return runner;
  }

  #sent(planned: Planned): number {
    if (planned.unsent) {
      this.#client.send(['plan', planned.id, planned.unsent]);
      this.#unused.register(planned, planned.id);
      planned.unsent = undefined;
    }
    return planned.id;
  }

  planSequence({ steps, ...places }: Sequence): Replay<number> | undefined {
    const plans = steps.map(({ run }) => this.#plans.get(run));
    // A registered kernel is the caller's JavaScript, which a worker cannot run.
    if (!plans.every((plan) => plan !== undefined)) return undefined;
    if (places.temporaries.some(({ offset, bytes }) => !(offset >= 0 && offset + bytes <= places.arenaBytes)))
      throw new OpError('INVALID_ARGUMENT', 'a temporary has no place in the arena');
    // The replay refers to this, and so keeps its plans.
    const sequence = { id: this.#nextId++, plans };
    const numbered = steps.map(({ inputs, outputs }, step) => ({
      plan: this.#sent(plans[step]),
      slots: [...Object.values(inputs), ...Object.values(outputs)],
    }));
    this.#client.send(['sequence', sequence.id, { ...places, steps: numbered }]);
    this.#unused.register(sequence, sequence.id);
    return this.#replayOf(sequence);
  }

  #replayOf(sequence: { readonly id: number }): Replay<number> {
    return {
      run: (buffers) => {
        const ticket = this.#nextId++;
        this.#client.send(['replay', sequence.id, [...buffers], ticket]);
        this.#client.flush();
        return () => this.#client.send(['cancel', ticket]);
      },
      time: async (buffers) => {
        const times = await this.#client.ask(['time', sequence.id, [...buffers]]);
        return [...new Float64Array(times as ArrayBuffer)];
      },
    };
  }

  alloc(bytes: number): number {
    if (bytes > MOST_BLOCK_BYTES) throw toOpError(outOfMemory(bytes));
    const buffer = this.#nextId++;
    this.#client.send(['alloc', buffer, bytes]);
    return buffer;
  }

  free(buffer: number): void {
    this.#client.send(['free', buffer]);
  }

  write(buffer: number, data: Uint8Array): void {
    let copy: ArrayBuffer;
    try {
      copy = new Uint8Array(data).buffer;
    } catch {
      throw toOpError(outOfMemory(data.length));
    }
    this.#client.send(['write', buffer, copy], copy);
  }

  readNew(buffer: number): Promise<ArrayBuffer> {
    return this.#client.ask(['read', buffer]) as Promise<ArrayBuffer>;
  }

  async read(buffer: number, into: Uint8Array): Promise<void> {
    const values = new Uint8Array(await this.readNew(buffer));
    if (into.length !== values.length)
      throw new OpError('INVALID_ARGUMENT', 'tensor.read: into was detached or resized during the read');
    if (values.length > 0) into.set(values);
  }

  copy(from: number, to: number): void {
    this.#client.send(['copy', from, to]);
  }

  clear(buffer: number): void {
    this.#client.send(['clear', buffer]);
  }

  async fence(): Promise<void> {
    await this.#client.ask(['fence']);
  }

  memory(): Totals {
    return this.#client.totals;
  }

  close(): Promise<void> {
    return this.#client.close();
  }
}
