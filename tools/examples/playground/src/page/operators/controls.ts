import type { Settings } from '../../settings.js';
import { find } from '../dom.js';

const sliders = document.querySelectorAll<HTMLInputElement>('input[type=range]');

/** The controls as they are now. */
export function readSettings(): Settings {
  const choices = document.querySelectorAll<HTMLInputElement>('.scene input[type=radio]:checked');
  return Object.fromEntries([
    ...Array.from(sliders, ({ name, valueAsNumber }) => [name, valueAsNumber]),
    ...Array.from(choices, ({ name, value }) => [name, value]),
  ]);
}

/** Writes each slider's value beside it. */
export function showSettings(): void {
  for (const { name, valueAsNumber } of sliders)
    find(`[name=${name}] + output`).textContent = String(Math.round(valueAsNumber));
}
