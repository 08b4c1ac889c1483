/** The passes, in their order. */
import type { Graph } from './graph.js';
import { prune } from './passes/prune.js';
import type { Work } from './slices.js';
import type { Capabilities } from './target.js';

export function* optimize(traced: Graph, _target: Capabilities): Work<Graph> {
  yield;
  return prune(traced);
}
