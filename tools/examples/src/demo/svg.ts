import sharp from 'sharp';
import type { Box, Size } from './image.js';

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

/** A whole SVG file of `elements`. */
export function drawing({ width, height }: Size, elements: readonly string[]): Buffer {
  return Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${elements.join('')}</svg>`,
  );
}

/** `words`, with as little of their middle left out as makes them at most `room` pixels wide. */
export async function shorten(words: string, room: number, style: TextStyle): Promise<string> {
  if (await fits(words, room, style)) return words;
  const letters = Array.from(new Intl.Segmenter().segment(words), ({ segment }) => segment);
  const keeping = (count: number): string =>
    [...letters.slice(0, count), '…', ...letters.slice(letters.length - count)].join('');
  let [enough, tooMany] = [0, Math.ceil(letters.length / 2)];
  while (tooMany - enough > 1) {
    const count = (enough + tooMany) >> 1;
    if (await fits(keeping(count), room, style)) enough = count;
    else tooMany = count;
  }
  return keeping(enough);
}

async function fits(words: string, room: number, style: TextStyle): Promise<boolean> {
  return (await widthOf(words, style, 2 * room)) <= room;
}

/** Draws the text to find out, because widths depend on the letters and on the machine's fonts. */
export async function widthOf(words: string, style: TextStyle, most: number): Promise<number> {
  const line = text(words, 0, style.size, { ...style, alignRight: false });
  const ink = await sharp(drawing({ width: most, height: 2 * style.size }, [line]))
    .extractChannel('alpha')
    .raw()
    .toBuffer();
  return ink.reduce((width, alpha, i) => (alpha > 0 ? Math.max(width, (i % most) + 1) : width), 0);
}
