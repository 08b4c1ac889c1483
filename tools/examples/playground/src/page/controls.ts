import type { Size } from '../../../src/demo/image.js';
import { chosenBox, type Settings } from '../settings.js';
import { find } from './dom.js';

const sliders = document.querySelectorAll<HTMLInputElement>('input[type=range]');
const overlay = find<SVGSVGElement>('#overlay');

/** The controls as they are now. */
export function readSettings(): Settings {
  const choices = document.querySelectorAll<HTMLInputElement>('input[type=radio]:checked');
  return Object.fromEntries([
    ...Array.from(sliders, ({ name, valueAsNumber }) => [name, valueAsNumber]),
    ...Array.from(choices, ({ name, value }) => [name, value]),
  ]);
}

/** Writes each slider's value beside it, and outlines the chosen box on the photo. */
export function showSettings(photo: Size): void {
  for (const { name, value } of sliders) find(`[name=${name}] + output`).textContent = value;
  overlay.setAttribute('viewBox', `0 0 ${photo.width} ${photo.height}`);
  const { left, top, width, height } = chosenBox(photo, readSettings());
  find('path', overlay).setAttribute('d', `M${left} ${top}h${width}v${height}h${-width}z`);
}

/** Lets a click or a drag on the photo move the sliders that place the box. */
export function followPointer(): void {
  function moveBox({ clientX, clientY, pointerId }: PointerEvent): void {
    if (!overlay.hasPointerCapture(pointerId)) return;
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(overlay.getScreenCTM()?.inverse());
    const { width, height } = overlay.viewBox.baseVal;
    find<HTMLInputElement>('[name=across]').value = String((100 * x) / width);
    find<HTMLInputElement>('[name=down]').value = String((100 * y) / height);
    overlay.dispatchEvent(new Event('input', { bubbles: true }));
  }
  overlay.addEventListener('pointerdown', ({ pointerId }) => overlay.setPointerCapture(pointerId));
  overlay.addEventListener('pointermove', (event) => {
    // A finger that goes up or down is scrolling the page.
    const scrolls = event.pointerType === 'touch' && Math.abs(event.movementY) >= Math.abs(event.movementX);
    if (!scrolls) moveBox(event);
  });
  overlay.addEventListener('pointerup', moveBox);
}

/** Calls `open` with every file that is picked, or dropped anywhere on the page. */
export function onFile(open: (file: File) => void): void {
  const picker = find<HTMLInputElement>('#picker');
  picker.addEventListener('change', () => {
    if (picker.files?.length) open(picker.files[0]);
    // Or picking the same file again would not count as a change.
    picker.value = '';
  });

  const highlight = (on: boolean): boolean => document.body.classList.toggle('dropping', on);
  addEventListener('dragover', (event) => {
    event.preventDefault();
    highlight(event.dataTransfer?.types.includes('Files') ?? false);
  });
  addEventListener('dragleave', () => highlight(false));
  addEventListener('drop', (event) => {
    event.preventDefault();
    highlight(false);
    if (event.dataTransfer?.files.length) open(event.dataTransfer.files[0]);
  });
}
