/** A conversion can run in several ways, since backends differ in their kernels. */
import { type Device, type FloatDType, OpError, type Tensor } from '@visionops/core';
import { arrayOf } from '../elements.js';
import type { Levels } from './options.js';

/**
 * `float64` is the definition, and `table` and `host` give its very results. `float32` is for the resampled pixels
 * that have no exact one, and `widened` is that for a backend with no `window@2`.
 */
export type Way = 'float64' | 'table' | 'host' | 'float32' | 'widened';

/** Planning a way, only to be refused again, would cost every frame as much as its kernels do. */
const refused = new WeakMap<Device, Set<string>>();

/** What the first way that the device can run gives. Calls of one `kind` need the same kernels. */
export function firstThatRuns<T>(
  device: Device,
  kind: string,
  ways: readonly Way[],
  run: (way: Way) => T,
): T {
  const known = refused.get(device) ?? new Set();
  refused.set(device, known);
  // Its primitives are plain loops too, and far slower ones.
  if (device.backend === 'reference' && ways.includes('host')) return run('host');
  for (const way of ways.slice(0, -1)) {
    if (known.has(`${kind} ${way}`)) continue;
    try {
      return run(way);
    } catch (error) {
      // A later way may need smaller temporaries.
      if (!(error instanceof OpError && ['NO_KERNEL', 'TOO_LARGE'].includes(error.code))) throw error;
      if (error.code === 'NO_KERNEL') known.add(`${kind} ${way}`);
    }
  }
  return run(ways[ways.length - 1]);
}

/** The input `levels` of lower.ts. */
export function levelsOn(device: Device, { mean, std, background }: Levels, isFloat64: boolean): Tensor {
  return device.tensor([...mean, ...std, ...background], [3, mean.length], isFloat64 ? 'float64' : 'float32');
}

/** Its input `table`. */
export function tableOn(device: Device, values: Float64Array, dtype: FloatDType): Tensor {
  return device.tensor(arrayOf(dtype, values), [values.length], dtype);
}
