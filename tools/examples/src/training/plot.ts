import sharp from 'sharp';
import type { Image } from '../demo/image.js';
import { PANEL, type Panel } from '../demo/picture.js';
import { drawing, rectangle, text } from '../demo/svg.js';

const AREA = { left: 62, top: 14, width: PANEL.width - 78, height: PANEL.height - 44 };
const LABEL = { size: 13, colour: '#aab3c0', alignRight: true };
const SMOOTHING = 0.04;

/** SVG `elements` as an image that fills a panel. */
export async function rasterise(elements: readonly string[]): Promise<Image> {
  const pixels = await sharp(drawing(PANEL, elements)).flatten({ background: '#1d222a' }).raw().toBuffer();
  return { ...PANEL, pixels: new Uint8ClampedArray(pixels) };
}

/** The loss on a logarithmic axis, step by step and as a moving mean. */
export async function lossPanel(name: string, losses: readonly number[]): Promise<Panel> {
  const least = losses.reduce((a, b) => Math.min(a, b));
  const most = losses.reduce((a, b) => Math.max(a, b));
  const [low, high] = [Math.log10(least) - 0.1, Math.log10(most) + 0.1];
  const xOf = (step: number): number => AREA.left + (AREA.width * step) / losses.length;
  const yOf = (loss: number): number => AREA.top + (AREA.height * (high - Math.log10(loss))) / (high - low);
  const curve = (values: readonly number[], style: string): string => {
    const points = values.map((loss, i) => `${xOf(i + 1).toFixed(1)},${yOf(loss).toFixed(1)}`);
    return `<polyline points="${points.join(' ')}" fill="none" ${style}/>`;
  };

  const decades = Array.from({ length: Math.ceil(high - low) + 1 }, (_, i) => 10 ** (Math.floor(low) + i));
  const ticks = decades.flatMap((decade) => [decade, 2 * decade, 5 * decade]);
  const grid = ticks
    .filter((tick) => tick > 10 ** low && tick < 10 ** high)
    .flatMap((tick) => [
      rectangle({ ...AREA, top: yOf(tick), height: 1 }, 'fill="#333b47"'),
      text(tick.toExponential(0), AREA.left - 8, yOf(tick) + 4, LABEL),
    ]);
  const steps = [0, Math.round(losses.length / 2), losses.length].map((step) =>
    text(String(step), xOf(step) + 8, PANEL.height - 10, LABEL),
  );
  const image = await rasterise([
    ...grid,
    ...steps,
    curve(losses, 'stroke="#4cc9f0" stroke-opacity="0.4"'),
    curve(movingMean(losses), 'stroke="#7ee2a8" stroke-width="2"'),
  ]);
  return {
    title: 'loss',
    note: `${losses.length} steps`,
    caption: `${name} at each step, and its moving mean.`,
    rows: [[{ image }]],
  };
}

function movingMean(values: readonly number[]): number[] {
  return values.map((_, i) => {
    const reach = Math.floor(SMOOTHING * i);
    const window = values.slice(i - reach, i + reach + 1);
    return window.reduce((sum, value) => sum + value) / window.length;
  });
}
