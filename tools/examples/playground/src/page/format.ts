// Numbers, names and errors as the page writes them.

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
