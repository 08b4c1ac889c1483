/** What a term reads: its operands and its coordinates, each as a view with a name. */
import { partsOf, type Term } from '../expression/term.js';
import { type Source, wgsl } from '../wgsl/shader.js';
import { coordinate, type Named, type Strided } from './views.js';

export function nameOf({ view, value }: Term): string {
  return view?.name ?? `axis${value}`;
}

export function viewsOf(root: Term, rank: number): Named<Strided> {
  const leaves = partsOf(root).filter(({ op }) => op === 'operand' || op === 'coordinate');
  return Object.fromEntries(leaves.map((leaf) => [nameOf(leaf), leaf.view ?? coordinate(rank, leaf.value)]));
}

export function joined(sources: readonly Source[]): Source {
  return sources.reduce((all, source) => wgsl`${all}${source}`, wgsl``);
}
