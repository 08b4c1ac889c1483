import type { Backend } from '../worker/main.js';
import { find } from './dom.js';

const WORDS: Record<Backend['kind'], { summary: string; action: string; caveat: string }> = {
  gpu: {
    summary: 'on your GPU',
    action: 'Benchmark this GPU',
    caveat: 'Each operator is first checked against the reference backend.',
  },
  software: {
    summary: 'on a software adapter, not a GPU',
    action: 'Benchmark this adapter',
    caveat: 'These are small layers on a software adapter, and not figures of a GPU.',
  },
  reference: {
    summary: 'plain TypeScript on the CPU',
    action: 'Benchmark the reference',
    caveat: 'These are small layers on the reference backend, and not figures of a GPU.',
  },
};

/** Names the backend, at the top of the page and beside the benchmark's figures. */
export function showBackend({ name, kind, detail }: Backend): void {
  const { summary, action, caveat } = WORDS[kind];
  find('#backend').dataset.kind = kind;
  find('#backend strong').textContent = name;
  find('#backend-detail').textContent = detail;
  find('#backend-summary').textContent = summary;
  find('#benchmark button').textContent = action;
  find('#caveat').textContent = caveat;
}
