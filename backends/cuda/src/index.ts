import { loadInstalledAddon, NativeBackend, usableMemory } from '@visionops/addon/internal';
import type { BackendPlugin } from '@visionops/core';
import { asCaller, flag, integer, optional, parseOptions } from '@visionops/core/operator';
import { INSTALLATION } from './installation.js';

const NAME = 'cuda';

/** The options of `cuda`. */
export interface CudaOptions {
  /** Which card, counted from 0 among those that `CUDA_VISIBLE_DEVICES` shows. By default 0. */
  readonly ordinal?: number | undefined;
  /** Lets float32 convolutions and matrix products use the tensor cores, which gives them float16's accuracy. Off by default. */
  readonly tf32?: boolean | undefined;
}

/** The CUDA backend, for `createDevice`: every operator, gradient and dtype on an NVIDIA card. */
export function cuda(options?: CudaOptions): BackendPlugin {
  const { ordinal = 0, tf32 = false } = asCaller(NAME, () =>
    parseOptions({ ordinal: optional(integer(0)), tf32: optional(flag) }, options),
  );
  const start = async (): Promise<NativeBackend> => {
    const addon = loadInstalledAddon(INSTALLATION);
    const guarded = process.env.VISIONOPS_CUDA_GUARD === '1';
    const backend = new NativeBackend(
      NAME,
      addon,
      { ordinal, tf32, guarded, memoryLimit: usableMemory() },
      { layout: 'NHWC', mixed: true },
    );
    // The card opens on the device's own thread, and the first fence says how that went.
    await backend.fence().catch(async (error: unknown) => {
      await backend.close();
      throw error;
    });
    return backend;
  };
  return { abi: 1, name: NAME, start };
}
