import type { Box } from './image.js';

export interface TextStyle {
  readonly size: number;
  readonly colour: string;
  readonly bold?: boolean;
  readonly alignRight?: boolean;
}

/** A line of text with its baseline at `y`. `words` may be anything, such as a file name. */
export function text(words: string, x: number, y: number, style: TextStyle): string {
  // XML cannot hold control characters or non-characters, even escaped.
  const escaped = words
    .replace(/[\p{Cc}\p{Noncharacter_Code_Point}]/gu, ' ')
    .replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
  const weight = style.bold ? 'bold' : 'normal';
  const anchor = style.alignRight ? 'end' : 'start';
  return `<text x="${x}" y="${y}" font-family="Helvetica, Arial, sans-serif" font-size="${style.size}"
    font-weight="${weight}" text-anchor="${anchor}" fill="${style.colour}">${escaped}</text>`;
}

export function rectangle({ left, top, width, height }: Box, attributes: string): string {
  return `<rect x="${left}" y="${top}" width="${width}" height="${height}" ${attributes}/>`;
}
