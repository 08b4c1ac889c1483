import sharp from 'sharp';
import { drawing, rectangle, text } from '../src/demo/svg.js';

export const PAGE = { width: 640, height: 480 };

/** Each starts its baseline at (x, y), and is turned clockwise by `degrees`. In reading order. */
export const LINES = [
  { words: 'The quick brown fox jumps', x: 40, y: 60, size: 30, degrees: 0 },
  { words: 'Total: 1250.75', x: 40, y: 115, size: 22, degrees: 0 },
  { words: 'R&D <b>bold</b>', x: 320, y: 117, size: 22, degrees: 0 },
  { words: 'Climbing uphill', x: 60, y: 300, size: 30, degrees: -25 },
  { words: 'Sideways', x: 570, y: 240, size: 28, degrees: 90 },
  { words: 'Upside down', x: 400, y: 400, size: 32, degrees: 180 },
];

/** Black text on `background`. */
export function page(lines = LINES, background = 'white') {
  const texts = lines.map(({ words, x, y, size, degrees }) => {
    const line = text(words, 0, 0, { size, colour: 'black' });
    return `<g transform="translate(${x} ${y}) rotate(${degrees})">${line}</g>`;
  });
  return sharp(drawing(PAGE, [rectangle({ left: 0, top: 0, ...PAGE }, `fill="${background}"`), ...texts]));
}
