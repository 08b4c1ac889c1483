/** A conversion has several strategies, since backends differ in their kernels. */
import { type Device, OpError } from '@visionops/core';

/**
 * `float64` is the definition, and `table` and `host` give its very results. `float32` is for the resampled pixels
 * that have no exact one, and `widened` is that for a backend with no `window@2`.
 */
export type Strategy = 'float64' | 'table' | 'host' | 'float32' | 'widened';

/** Planning a strategy, only to be refused again, would cost every frame as much as its kernels do. */
const refused = new WeakMap<Device, Set<string>>();

/** What the first strategy that the device can run gives. Calls of one `kind` need the same kernels. */
export function firstThatRuns<T>(
  device: Device,
  kind: string,
  strategies: readonly Strategy[],
  run: (strategy: Strategy) => T,
): T {
  const known = refused.get(device) ?? new Set();
  refused.set(device, known);
  // Its primitives are plain loops too, and far slower ones.
  if (device.backend === 'reference' && strategies.includes('host')) return run('host');
  for (const strategy of strategies.slice(0, -1)) {
    if (known.has(`${kind} ${strategy}`)) continue;
    try {
      return run(strategy);
    } catch (error) {
      // A later strategy may need smaller temporaries.
      if (!(error instanceof OpError && ['NO_KERNEL', 'TOO_LARGE'].includes(error.code))) throw error;
      if (error.code === 'NO_KERNEL') known.add(`${kind} ${strategy}`);
    }
  }
  return run(strategies[strategies.length - 1]);
}
