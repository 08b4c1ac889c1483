import { formatSize } from '../../../src/demo/image.js';
import type { View } from '../worker/scenes.js';
import { find, formatFigure } from './dom.js';
import { draw } from './pixels.js';

/** Fills an operator's card with `view`, or with the reason why there is none. */
export async function showView(card: Element, view: Promise<View>): Promise<void> {
  const alert = find('[role=alert]', card);
  const time = find('.note', card);
  try {
    const { images, milliseconds } = await view;
    for (const [i, figure] of card.querySelectorAll('figure').entries()) {
      draw(find<HTMLCanvasElement>('canvas', figure), images[i]);
      for (const size of figure.querySelectorAll('.size')) size.textContent = formatSize(images[i]);
    }
    time.textContent = milliseconds.map((each) => `${formatFigure(Number(each.toFixed(1)))} ms`).join(', ');
    alert.textContent = '';
  } catch (error) {
    time.textContent = '';
    alert.textContent = `This failed: ${(error as Error).message}. Reload the page to start again.`;
  }
}
