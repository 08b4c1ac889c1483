import { isMainThread } from 'node:worker_threads';
import { findGpu as findBuiltIn } from './gpu-browser.js';

export { paced } from './polling.js';

/** Kept for good: Dawn crashes if this is collected while one of its objects lives. */
let gpu: GPU | undefined;

/** The runtime's own WebGPU if it has one, and else Dawn's, from the `webgpu` package. */
export async function findGpu(): Promise<GPU> {
  try {
    return await findBuiltIn();
  } catch {
    if (!isMainThread) {
      throw new Error(
        'Dawn aborts the whole process if a worker thread ends with a call pending. Use the main thread or a child ' +
          'process; or, for a worker that is never terminated, pass a GPUDevice of your own as `device`',
      );
    }
    const dawn = await import('webgpu').catch((error: Error) => {
      throw new Error(
        `the webgpu package did not load (${error.message.split('\n')[0]}). Run: npm install webgpu`,
      );
    });
    gpu ??= dawn.create([]);
    return gpu;
  }
}

export const NO_ADAPTER_REMEDY: string =
  "Install the GPU's driver; on Linux, its Vulkan driver and the Vulkan loader";
