import type { Graph } from './graph.js';
import { assignLayouts } from './passes/assign-layouts.js';
import { chainConvolutions } from './passes/chain-convolutions.js';
import { elideCopies } from './passes/elide-copies.js';
import { foldPads } from './passes/fold-pads.js';
import { fuseEpilogues } from './passes/fuse-epilogues.js';
import { fuseMaps } from './passes/fuse-maps.js';
import { mergeCopies } from './passes/merge-copies.js';
import { writeInPlace } from './passes/write-in-place.js';
import type { Work } from './slices.js';
import type { Capabilities } from './target.js';

/** Layouts come before epilogues, since a residual must lie as its result does. Both leave copies that change nothing. */
const PASSES: readonly ((graph: Graph, target: Capabilities) => Graph | Work<Graph>)[] = [
  elideCopies,
  mergeCopies,
  foldPads,
  fuseMaps,
  assignLayouts,
  elideCopies,
  fuseEpilogues,
  elideCopies,
  writeInPlace,
  chainConvolutions,
];

export function* optimize(traced: Graph, target: Capabilities): Work<Graph> {
  let graph = traced;
  for (const pass of PASSES) {
    yield;
    const result = pass(graph, target);
    graph = 'nodes' in result ? result : yield* result;
  }
  return graph;
}
