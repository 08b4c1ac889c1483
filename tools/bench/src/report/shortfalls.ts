/** Where a peer is level with us or ahead, as items of a Markdown list. */
import type { Measurement } from '../measure.js';
import type { Timed } from '../models/measure.js';
import { groupBy } from './layer-tables.js';
import { measuresOf, ratiosOf } from './model-tables.js';
import { fastestPeer, speedup } from './ratios.js';
import { times } from './report.js';

export interface Contest {
  readonly name: string;
  readonly peer: string;
  /** The peer's figure over ours. */
  readonly ratio: number;
}

/** A smaller lead than this is within the noise of one run. */
const LEAD = 1.05;

/** One item, with the worst first. */
export function shortfalls(subject: string, contests: readonly Contest[]): string {
  const listed = contests
    .filter(({ ratio }) => ratio < LEAD)
    .sort((a, b) => a.ratio - b.ratio)
    .map(({ name, peer, ratio }) => `${name} (${times(ratio)}, ${peer})`);
  const count = `${listed.length || 'none'} of ${contests.length}`;
  return `- **${subject}**, ${count}${listed.length > 0 ? `: ${listed.join(', ')}` : ''}.`;
}

export function modelShortfalls(models: readonly Timed[]): string {
  const items = measuresOf(models).map((measure) => {
    const contests = models.flatMap((model) => {
      const strongest = ratiosOf(model, measure)
        .sort((a, b) => a.ratio - b.ratio)
        .slice(0, 1);
      return strongest.map((contest) => ({ ...contest, name: model.name }));
    });
    return shortfalls(`Whole models, ${measure.name}`, contests);
  });
  return items.join('\n');
}

export function layerShortfalls(subject: string, measurements: readonly Measurement[]): string {
  const items = groupBy(measurements, ({ pass }) => pass).map(([pass, group]) => {
    const contests = group.flatMap((measurement) => {
      const [peer, ratio] = [fastestPeer(measurement)?.contender, speedup(measurement)];
      return peer && ratio ? [{ name: measurement.layer.name, peer, ratio }] : [];
    });
    return shortfalls(`${subject}, ${pass}`, contests);
  });
  return items.join('\n');
}
