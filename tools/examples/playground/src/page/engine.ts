import { type Remote, wrap } from 'comlink';
import type { Engine } from '../worker/main.js';

export const worker = new Worker(new URL('../worker/main.ts', import.meta.url), { type: 'module' });
export const engine: Remote<Engine> = wrap<Engine>(worker);
