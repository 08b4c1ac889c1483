/** The element that index.html is known to have. */
export function find<E extends Element = HTMLElement>(selector: string, within: ParentNode = document): E {
  const element = within.querySelector<E>(selector);
  if (!element) throw new Error(`the page has no ${selector}`);
  return element;
}

/** A measured number, to three digits. */
export function formatFigure(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export function formatTime(milliseconds: number): string {
  return `${formatFigure(milliseconds)} ms`;
}

export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** A new element. Strings among its `children` stay text, whatever they hold. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: readonly (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** A name from a user's file. Its writing direction cannot leak into the words around it. */
export function quoted(name: string): string {
  return `“${plainText(name)}”`;
}

/** `text` on one line, without the characters that reorder what follows them. */
export function plainText(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, ' ');
}

export function reasonOf(error: unknown): string {
  return plainText((error as Error).message).replace(/\.$/, '');
}

/** Says `text` at the edge of the window, wherever the page is scrolled to. No text takes the message away. */
export function tell(text = ''): void {
  find('#message p').textContent = text;
}
