import type { BackendPlugin } from '@visionops/core';
import { asCaller, integer, optional, parseOptions } from '@visionops/core/operator';
import { BACKEND_NAME, WasmBackend } from './backend.js';
import { loadBinary } from './binary.js';
import { Client } from './client.js';
import { coreCount } from './threads.js';

const MAX_THREADS = 64;
/** Each thread is a worker with an engine of its own, and a phone's later cores are its slow ones. */
const MOST_THREADS_BY_DEFAULT = 4;

/** The options of `wasm`. */
export interface WasmOptions {
  /**
   * Threads that compute, from 1 to 64. By default, one for each core, up to 4. A page that is not cross-origin
   * isolated gets one. Results never depend on it.
   */
  readonly threads?: number | undefined;
}

/** The WebAssembly backend, for `createDevice`: every operator and gradient, in every dtype but float64. */
export function wasm(options?: WasmOptions): BackendPlugin {
  const { threads } = asCaller('wasm', () =>
    parseOptions({ threads: optional(integer(1, MAX_THREADS)) }, options),
  );
  return {
    abi: 1,
    name: BACKEND_NAME,
    async start() {
      const binary = loadBinary();
      const client = await Client.open(binary, threads ?? Math.min(coreCount(), MOST_THREADS_BY_DEFAULT));
      return new WasmBackend(await binary, client);
    },
  };
}
