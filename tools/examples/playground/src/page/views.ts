// The page's four views. The address names the one in sight, and only that one is computed.
import { find } from './dom.js';
import { refreshModel, suggestPhoto } from './model/model.js';
import { refreshCards } from './operators/cards.js';
import { stopCamera } from './photo/camera.js';
import { suggestSample } from './photo/photo.js';
import { enterText, refreshText } from './text.js';

interface View {
  enter(): void;
  /** After a change of photo or backend. */
  refresh(): void;
}

const VIEWS = {
  model: { enter: suggestPhoto, refresh: refreshModel },
  text: {
    enter() {
      suggestSample('notice');
      enterText();
    },
    refresh: refreshText,
  },
  operators: { enter: () => suggestSample('cat'), refresh: () => refreshCards() },
  benchmark: { enter: stopCamera, refresh() {} },
} satisfies Record<string, View>;

export type ViewName = keyof typeof VIEWS;

let current: ViewName | undefined;

export function currentView(): ViewName | undefined {
  return current;
}

export function refreshView(): void {
  if (current) VIEWS[current].refresh();
}

function followAddress(): void {
  const named = location.hash.replace('#/', '');
  const name = Object.hasOwn(VIEWS, named) ? (named as ViewName) : 'model';
  if (name === current) return;
  current = name;
  find('main').dataset.shown = name;
  for (const part of document.querySelectorAll<HTMLElement>('[data-view]'))
    part.hidden = !part.matches(`[data-view~=${name}]`);
  for (const link of document.querySelectorAll<HTMLAnchorElement>('nav a'))
    link.ariaCurrent = link.hash === `#/${name}` ? 'page' : null;
  VIEWS[name].enter();
  refreshView();
}

export function showView(name: ViewName): void {
  if (name !== current) location.hash = `/${name}`;
  followAddress();
}

export function offerViews(): void {
  addEventListener('hashchange', followAddress);
  followAddress();
}
