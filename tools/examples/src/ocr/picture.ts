/** The photo with its boxes, and beside it what was read in each. */
import sharp from 'sharp';
import { CHANNELS, type Image, type Size } from '../demo/image.js';
import { drawing, rectangle, text } from '../demo/svg.js';
import { pointIn, type RotatedBox } from './geometry.js';
import type { Line } from './reader.js';

const COLOURS = ['#d81b60', '#1e88e5', '#2e7d32', '#ef6c00', '#8e24aa'];
/** The least width of a character of Chinese, and about the mean of a Latin one, in ems. */
const ADVANCE = { wide: 1, narrow: 0.62 };

/** `elements` in the axes of `box`, from the top left corner of its text. */
function inside(box: RotatedBox, ...elements: string[]): string {
  const transform = `translate(${pointIn(box, 0, 0)}) rotate(${(box.angle * 180) / Math.PI})`;
  return `<g transform="${transform}">${elements.join('')}</g>`;
}

function label({ text: words, box: { length, height } }: Line): string {
  const ems = [...words].reduce(
    (sum, letter) => sum + (letter >= '\u2e80' ? ADVANCE.wide : ADVANCE.narrow),
    0,
  );
  const size = Math.min(0.7 * height, length / (ems + 0.5));
  return text(words, size / 4, height / 2 + size / 3, { size, colour: 'black' });
}

/** An SVG file of the boxes, with what `fill` puts into each. */
function overlay(size: Size, lines: readonly Line[], fill: (line: Line) => string): Buffer {
  const stroke = Math.max(1, size.width / 500, size.height / 500);
  const boxes = lines.map((line, index) => {
    const frame = { left: 0, top: 0, width: line.box.length, height: line.box.height };
    const style = `fill="none" stroke="${COLOURS[index % COLOURS.length]}" stroke-width="${stroke}"`;
    return inside(line.box, rectangle(frame, style), fill(line));
  });
  return drawing(size, boxes);
}

export function renderLines({ pixels, width, height }: Image, lines: readonly Line[]): Promise<Buffer> {
  const size = { width, height };
  return sharp(pixels, { raw: { ...size, channels: CHANNELS } })
    .extend({ right: width, background: '#f4f4f4' })
    .composite([
      { input: overlay(size, lines, () => ''), left: 0, top: 0 },
      { input: overlay(size, lines, label), left: width, top: 0 },
    ])
    .removeAlpha()
    .png()
    .toBuffer();
}
