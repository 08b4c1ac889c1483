// Starts the backends side by side, shows what each is, and chooses among them.
import type { BackendName, Status } from '../worker/devices.js';
import { find, showMessage } from './dom.js';
import { engine, worker } from './engine.js';

/** A backend that is silent for this long is shown as missing, until it does answer. */
const PATIENCE_SECONDS = 5;
const NAMES: readonly BackendName[] = ['webgpu', 'wasm', 'reference'];
const KINDS: Record<Status['kind'], string> = {
  gpu: 'on a GPU',
  software: 'on a software adapter, not a GPU',
  cpu: 'on the CPU',
  missing: 'not available',
};

const statuses = new Map<BackendName, Status>();
const answered = new Set<BackendName>();
let picked: BackendName | undefined;
let onChange: () => void = () => {};

export function statusOf(name: BackendName): Status | undefined {
  return statuses.get(name);
}

/** Such as "on the CPU: simd, 1 thread". */
export function describeBackend(name: BackendName): string {
  const status = statuses.get(name);
  return status ? `${KINDS[status.kind]}: ${status.detail}` : 'starting…';
}

/** The reference backend is only started when neither of the others is there. */
export function usableBackends(): BackendName[] {
  const usable = NAMES.filter((name) => (statuses.get(name)?.kind ?? 'missing') !== 'missing');
  return usable.length > 1 ? usable.filter((name) => name !== 'reference') : usable;
}

/** The user's choice, and otherwise the fastest first: wasm is far ahead of a software adapter. */
export function rankedBackends(): BackendName[] {
  const rank = (name: BackendName): number =>
    name === picked ? -1 : Number(statuses.get(name)?.kind === 'software');
  return usableBackends().sort((a, b) => rank(a) - rank(b));
}

function update(change: () => void): void {
  const [before] = rankedBackends();
  change();
  const [current] = rankedBackends();
  for (const name of NAMES) {
    const label = find(`#backends label:has([value=${name}])`);
    const isUsable = usableBackends().includes(name);
    Object.assign(find('input', label), { checked: name === current, disabled: !isUsable });
    find('span', label).textContent = describeBackend(name);
    label.dataset.kind = statuses.get(name)?.kind ?? 'starting';
    label.hidden = name === 'reference' && !isUsable;
  }
  if (current !== before) onChange();
}

export async function checkBackend(name: BackendName): Promise<void> {
  const silence = setTimeout(() => {
    record(name, { kind: 'missing', detail: `no answer in ${PATIENCE_SECONDS} seconds` });
  }, 1000 * PATIENCE_SECONDS);
  const status = await engine.statusOf(name);
  clearTimeout(silence);
  answered.add(name);
  record(name, status);
}

function record(name: BackendName, status: Status): void {
  update(() => statuses.set(name, status));
  const hasNone = statuses.get('webgpu')?.kind === 'missing' && statuses.get('wasm')?.kind === 'missing';
  // A silent wasm is most likely still downloading, and a model on the reference would hold the worker for minutes.
  if (hasNone && answered.has('wasm') && !statuses.has('reference')) void checkBackend('reference');
}

/** Calls `changed` whenever another backend becomes the one in use. */
export function startBackends(changed: () => void): void {
  onChange = changed;
  worker.addEventListener('error', () => {
    showMessage('The page’s worker did not load, so nothing can run. Reload the page to try again.');
  });
  find('#backends').addEventListener('change', ({ target }) => {
    update(() => {
      picked = (target as HTMLInputElement).value as BackendName;
    });
  });
  update(() => {});
  void checkBackend('webgpu');
  void checkBackend('wasm');
}
