// The OCR pipeline's card: the photo with a box round each line, and what was read.
import { pointIn } from '../../../src/ocr/geometry.js';
import type { Line } from '../../../src/ocr/reader.js';
import { caption, redraw } from './card.js';
import { offerCopy } from './clipboard.js';
import { element, find } from './dom.js';
import { engine } from './engine.js';
import { formatCount, formatTime, reasonOf } from './format.js';
import { whileBusy } from './jobs.js';
import { currentPicture } from './photo/photo.js';
import type { Picture } from './photo/picture.js';

const COLOURS = ['#ff5c8a', '#42a5f5', '#35c46a', '#ff9f2e', '#c77dff'];
const CORNERS = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
] as const;
/** As a share of the photo's longer side. */
const LINE_WIDTH = 1 / 250;

const card = find('#text');
let models: 'absent' | 'downloading' | 'present' = 'absent';
let text = '';

function drawBoxes(picture: Picture, lines: readonly Line[]): void {
  const canvas = find<HTMLCanvasElement>('canvas', card);
  picture.drawOn(canvas);
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.lineWidth = Math.max(1, LINE_WIDTH * Math.max(canvas.width, canvas.height));
  for (const [i, { box }] of lines.entries()) {
    context.strokeStyle = COLOURS[i % COLOURS.length];
    context.beginPath();
    for (const [along, down] of CORNERS) context.lineTo(...pointIn(box, along, down));
    context.closePath();
    context.stroke();
  }
}

function showLines(picture: Picture, lines: readonly Line[]): void {
  drawBoxes(picture, lines);
  const items = lines.map((line, i) => {
    const confidence = element('span', 'figure', `${Math.round(100 * line.confidence)}%`);
    const item = element('li', '', element('bdi', '', line.text), confidence);
    item.style.borderColor = COLOURS[i % COLOURS.length];
    return item;
  });
  find('ol', card).replaceChildren(...items);
  text = lines.map((line) => line.text).join('\n');
  find('.copy', card).hidden = lines.length === 0;
}

/** Outside the queue of jobs, which a slow network must not hold up. */
async function downloadModels(): Promise<void> {
  models = 'downloading';
  caption(card, { notice: 'Downloading the three models, 16 MB…' });
  try {
    await engine.downloadTextModels();
    models = 'present';
    caption(card);
    if (!card.hidden) refreshText();
  } catch (error) {
    models = 'absent';
    caption(card, { failure: `The models did not load: ${reasonOf(error)}. Open this view again to retry.` });
  }
}

export function refreshText(): void {
  const picture = currentPicture();
  if (!picture || models !== 'present') return;
  redraw(card, {
    compute: (backend) => engine.readText(backend, picture.image()),
    show({ value: { lines, milliseconds }, backend }) {
      showLines(picture, lines);
      const found = lines.length > 0 ? formatCount(lines.length, 'line') : 'no text';
      return `${found}, ${formatTime(milliseconds)} on ${backend}`;
    },
  });
}

export function enterText(): void {
  if (models === 'absent') void whileBusy(downloadModels());
}

export function offerText(): void {
  offerCopy(card, () => text);
}
