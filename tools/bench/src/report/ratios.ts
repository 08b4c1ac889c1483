import type { Layout } from '@visionops/core';
import { OURS, WITH_TRANSFER } from '../contenders/ours.js';
import { isPlainConvolution } from '../layers/layer.js';
import { LAYOUTS, type Measurement, type Timing } from '../measure.js';

/** The layouts that count: either for the plain convolutions, and NCHW for the rest. */
function comparedLayouts({ layer }: Measurement): readonly Layout[] {
  return isPlainConvolution(layer.op) ? LAYOUTS : ['NCHW'];
}

function fastest(
  { timings }: Measurement,
  layouts: readonly Layout[],
  counts: (name: string) => boolean,
): Timing | undefined {
  const counted = timings.filter(({ contender, layout }) => counts(contender) && layouts.includes(layout));
  return counted.toSorted((a, b) => a.milliseconds - b.milliseconds)[0];
}

export function ourTime(measurement: Measurement, layouts = comparedLayouts(measurement)): number {
  return fastest(measurement, layouts, (name) => name === OURS)?.milliseconds ?? Number.NaN;
}

export function fastestPeer(
  measurement: Measurement,
  layouts = comparedLayouts(measurement),
): Timing | undefined {
  return fastest(measurement, layouts, (name) => name !== OURS && name !== WITH_TRANSFER);
}

/** The fastest peer's time over ours, or `undefined` if no peer ran. */
export function speedup(
  measurement: Measurement,
  layouts = comparedLayouts(measurement),
): number | undefined {
  const peer = fastestPeer(measurement, layouts);
  return peer && peer.milliseconds / ourTime(measurement, layouts);
}
