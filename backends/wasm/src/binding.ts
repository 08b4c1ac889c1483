/** The compiled module's types and its memory. See native/imports.h, plans.cc and host.cc. */

/** WebAssembly gives one as a signed number, so apply `>>> 0` before using it as an offset. */
export type Address = number;

export interface Exports {
  readonly __stack_pointer: WebAssembly.Global;
  __wasm_call_ctors(): void;
  readFields(numbers: Address, count: number, words: Address, bytes: number): Address;
  kernelId(line: number): Address;
  plan(fields: Address, line: number): Address;
  declined(plan: Address): Address;
  extent(plan: Address, position: number): number;
  bindings(plan: Address): Address;
  bind(bindings: Address, position: number, buffer: Address): void;
  open(threads: number): Address;
  run(host: Address, plan: Address, bindings: Address): void;
  serve(host: Address, worker: number): void;
  close(host: Address): void;
}

export interface Imports {
  fail(code: Address, message: Address): never;
  reserve(bytes: number): Address;
  borrow(bytes: number): Address;
  giveBack(scratch: Address): void;
  packing(input: number, key: Address, bytes: number, filled: Address): Address;
}

export const PAGE_BYTES: number = 2 ** 16;
export const STACK_BYTES: number = 2 ** 19;
/** Worker 0's stack, and then the module's data. The heap follows. */
export const STATIC_BYTES: number = 2 ** 20;

const SMALLEST_MEMORY_BYTES = 2 ** 26;

export interface Arena {
  readonly memory: WebAssembly.Memory;
  /** What it can grow to. */
  readonly limit: number;
}

/**
 * Memory that threads can share must state its limit, and an engine sets that many addresses aside, though no
 * pages. A phone may refuse, so this asks for half as much until it is granted.
 */
export function reserveMemory(limit: number): Arena {
  try {
    const pages = { initial: STATIC_BYTES / PAGE_BYTES, maximum: limit / PAGE_BYTES };
    return { memory: new WebAssembly.Memory({ ...pages, shared: true }), limit };
  } catch (error) {
    if (limit <= SMALLEST_MEMORY_BYTES) throw error;
    return reserveMemory(limit / 2);
  }
}

function unexpected(): never {
  throw new Error('a kernel asked for memory at the wrong time');
}

export async function instantiate(
  module: WebAssembly.Module,
  memory: WebAssembly.Memory,
  imports: Partial<Imports> = {},
): Promise<Exports> {
  const absent = Object.fromEntries(WebAssembly.Module.imports(module).map(({ name }) => [name, unexpected]));
  const instance = await WebAssembly.instantiate(module, {
    env: { memory },
    host: { ...absent, ...imports },
  });
  return instance.exports as unknown as Exports;
}
