import { find } from './dom.js';

const CONFIRMATION_MS = 2000;

/** Makes the `.copy` button of `card` copy `text()`. Where the browser refuses, the text is shown, and selected. */
export function offerCopy(card: Element, text: () => string): void {
  const button = find('.copy', card);
  const byHand = find<HTMLTextAreaElement>('textarea', card);
  const label = button.textContent;
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(text());
      byHand.hidden = true;
      button.textContent = 'Copied';
      setTimeout(() => Object.assign(button, { textContent: label }), CONFIRMATION_MS);
    } catch {
      Object.assign(byHand, { hidden: false, value: text() });
      byHand.focus();
      byHand.select();
    }
  });
}
