// Runs a task on the backend in use, and on wasm if WebGPU fails at it.
import type { BackendName } from '../worker/devices.js';
import { checkBackend, rankedBackends, usableBackends } from './backends.js';
import { reasonOf } from './format.js';

export interface Outcome<T> {
  readonly value: T;
  readonly backend: BackendName;
  /** Why it is not the backend in use that gave the value, or nothing. */
  readonly notice: string;
}

export function wasStopped(error: unknown): boolean {
  return (error as Error).name === 'AbortError';
}

/** Does `task` on `backend`, and after a failure finds out whether that is still there. */
export async function attempt<T>(
  backend: BackendName,
  task: (backend: BackendName) => Promise<T>,
): Promise<T> {
  try {
    return await task(backend);
  } catch (error) {
    if (!wasStopped(error)) await checkBackend(backend);
    throw error;
  }
}

export async function withFallback<T>(task: (backend: BackendName) => Promise<T>): Promise<Outcome<T>> {
  const [backend] = rankedBackends();
  if (!backend) throw new Error('no backend is available');
  try {
    return { value: await attempt(backend, task), backend, notice: '' };
  } catch (error) {
    if (backend !== 'webgpu' || wasStopped(error) || !usableBackends().includes('wasm')) throw error;
    const notice = `This ran on wasm, since WebGPU failed: ${reasonOf(error)}.`;
    return { value: await attempt('wasm', task), backend: 'wasm', notice };
  }
}
