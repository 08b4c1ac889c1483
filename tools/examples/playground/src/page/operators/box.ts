// The box on the photo. Dragging it, or one of its corners, moves the three sliders that place it.
import type { Box, Size } from '../../../../src/demo/image.js';
import { chosenBox } from '../../settings.js';
import { find } from '../dom.js';
import { readSettings } from './controls.js';

/** In the photo's pixels. */
interface Point {
  readonly x: number;
  readonly y: number;
}

const overlay = find('#overlay');
const outline = find('#box');
const slider = (name: string): HTMLInputElement => find<HTMLInputElement>(`[name=${name}]`);
let photo: Size = { width: 1, height: 1 };

export function showBox(shown: Size): void {
  photo = shown;
  const { left, top, width, height } = chosenBox(photo, readSettings());
  const percent = (share: number): string => `${100 * share}%`;
  overlay.style.setProperty('--aspect', String(photo.width / photo.height));
  Object.assign(outline.style, {
    left: percent(left / photo.width),
    top: percent(top / photo.height),
    width: percent(width / photo.width),
    height: percent(height / photo.height),
  });
}

function pointAt({ clientX, clientY }: MouseEvent): Point {
  const { left, top, width, height } = overlay.getBoundingClientRect();
  return { x: ((clientX - left) * photo.width) / width, y: ((clientY - top) * photo.height) / height };
}

function place({ x, y }: Point, side?: number): void {
  slider('across').valueAsNumber = (100 * x) / photo.width;
  slider('down').valueAsNumber = (100 * y) / photo.height;
  if (side) slider('boxSize').valueAsNumber = (100 * side) / Math.min(photo.width, photo.height);
  overlay.dispatchEvent(new Event('input', { bubbles: true }));
}

function move({ left, top, width: side }: Box, by: Point): void {
  place({ x: left + side / 2 + by.x, y: top + side / 2 + by.y });
}

/** Pulls `corner`, and keeps the opposite one where it is. */
function resize({ left, top, width: side }: Box, corner: string, by: Point): void {
  const outward = { x: corner.includes('right') ? 1 : -1, y: corner.includes('bottom') ? 1 : -1 };
  const anchor = { x: outward.x > 0 ? left : left + side, y: outward.y > 0 ? top : top + side };
  const room = Math.min(
    outward.x > 0 ? photo.width - anchor.x : anchor.x,
    outward.y > 0 ? photo.height - anchor.y : anchor.y,
  );
  const least = Math.ceil((Number(slider('boxSize').min) * Math.min(photo.width, photo.height)) / 100);
  const pulled = Math.round(side + (outward.x * by.x + outward.y * by.y) / 2);
  const newSide = Math.min(Math.max(pulled, least), room);
  place({ x: anchor.x + (outward.x * newSide) / 2, y: anchor.y + (outward.y * newSide) / 2 }, newSide);
}

export function followPointer(): void {
  let drag: { pointerId: number; from: Point; box: Box; corner: string | undefined } | undefined;

  overlay.addEventListener('pointerdown', (event) => {
    const { target, pointerId, pointerType, button, isPrimary } = event;
    if (button !== 0 || !isPrimary) return;
    drag = undefined;
    if (target === overlay) {
      // A finger beside the box may be scrolling the page. If it only taps, there is a click.
      if (pointerType !== 'mouse') return;
      place(pointAt(event));
    }
    const { corner } = (target as HTMLElement).dataset;
    drag = { pointerId, from: pointAt(event), box: chosenBox(photo, readSettings()), corner };
    overlay.setPointerCapture(pointerId);
  });

  overlay.addEventListener('pointermove', (event) => {
    if (drag?.pointerId !== event.pointerId || !overlay.hasPointerCapture(event.pointerId)) return;
    const { x, y } = pointAt(event);
    const by = { x: x - drag.from.x, y: y - drag.from.y };
    if (drag.corner) resize(drag.box, drag.corner, by);
    else move(drag.box, by);
  });

  overlay.addEventListener('click', (event) => {
    if (!drag) place(pointAt(event));
  });
}
