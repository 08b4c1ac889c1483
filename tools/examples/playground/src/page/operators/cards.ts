// A card for each of the five operators.
import { formatSize } from '../../../../src/demo/image.js';
import type { Rendering, SceneName } from '../../worker/scenes.js';
import { redraw } from '../card.js';
import { find } from '../dom.js';
import { engine } from '../engine.js';
import { formatTime } from '../format.js';
import { currentPicture } from '../photo/photo.js';
import { draw } from '../photo/picture.js';
import { followPointer, showBox } from './box.js';
import { readSettings, showSettings } from './controls.js';

/** Enough for a card, and little enough to follow a slider. */
const LONGEST_SIDE = 768;

const cards = [...document.querySelectorAll('.scene')];

function showRendering(card: Element, { images, milliseconds }: Rendering): string {
  for (const [i, figure] of card.querySelectorAll('figure').entries()) {
    draw(find<HTMLCanvasElement>('canvas', figure), images[i]);
    for (const size of figure.querySelectorAll('.size')) size.textContent = formatSize(images[i]);
  }
  return milliseconds.map((each) => formatTime(Number(each.toFixed(1)))).join(', ');
}

export function refreshCards(stale: readonly Element[] = cards): void {
  showSettings();
  const photo = currentPicture()?.image(LONGEST_SIDE);
  if (!photo) return;
  showBox(photo);
  for (const card of stale) {
    redraw(card, {
      compute: (backend) => engine.render(backend, card.id as SceneName, photo, readSettings()),
      show: ({ value }) => showRendering(card, value),
    });
  }
}

export function offerCards(): void {
  followPointer();
  for (const card of cards) card.addEventListener('input', () => refreshCards([card]));
  find('#photo').addEventListener('input', () =>
    refreshCards(cards.filter((card) => card.matches('.follows-box'))),
  );
}
