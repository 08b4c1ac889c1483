/** From the detector's map to boxes, as in DB (Liao et al., 2020). The thresholds are PaddleOCR's defaults. */
import type { Size } from '../demo/image.js';
import { type Point, type RotatedBox, smallestBox, turned } from './geometry.js';

const PIXEL_THRESHOLD = 0.3;
const BOX_THRESHOLD = 0.6;
/** PaddleOCR's 1.5 clips Latin letters, and the recogniser then drops more spaces. */
const UNCLIP_RATIO = 2;
/** In pixels of the map. */
const THINNEST = 3;
/** A box that is this many times higher than long holds text that runs down or up. */
const VERTICAL_RATIO = 1.5;
const MAX_BOXES = 1000;

/** For each pixel, the probability that it lies in the core of a line of text. */
export interface TextMap extends Size {
  readonly values: Float32Array;
}

/** The indices of each connected patch of text. */
function* patchesIn({ values, width, height }: TextMap): Generator<number[]> {
  const isWaiting = Uint8Array.from(values, (value) => Number(value > PIXEL_THRESHOLD));
  for (let seed = isWaiting.indexOf(1); seed >= 0; seed = isWaiting.indexOf(1, seed)) {
    const patch: number[] = [];
    const visit = (index: number): void => {
      if (isWaiting[index]) patch.push(index);
      isWaiting[index] = 0;
    };
    visit(seed);
    // The loop also reaches what it appends.
    for (const index of patch) {
      if (index % width > 0) visit(index - 1);
      if (index % width < width - 1) visit(index + 1);
      if (index >= width) visit(index - width);
      if (index < (height - 1) * width) visit(index + width);
    }
    yield patch;
  }
}

/** The centres of the first and last pixel of each row, which are all that a hull needs. */
function outlineOf(patch: readonly number[], width: number): Point[] {
  const spans = new Map<number, readonly [number, number]>();
  for (const index of patch) {
    const [x, y] = [index % width, Math.floor(index / width)];
    const [first, last] = spans.get(y) ?? [x, x];
    spans.set(y, [Math.min(first, x), Math.max(last, x)]);
  }
  return [...spans].flatMap(([y, ends]) => ends.map((x): Point => [x + 0.5, y + 0.5]));
}

/** The detector is trained on shrunken lines, so each grows back by its area over its perimeter. */
function unclipped(core: RotatedBox): RotatedBox {
  const growth = (UNCLIP_RATIO * core.length * core.height) / (core.length + core.height);
  return { ...core, length: core.length + growth, height: core.height + growth };
}

/** The lines in `map`, in the pixels of the image that it was made from. Any of them may be upside down. */
export function boxesIn(map: TextMap, image: Size): RotatedBox[] {
  const [scaleX, scaleY] = [image.width / map.width, image.height / map.height];
  const boxes: RotatedBox[] = [];
  for (const patch of patchesIn(map)) {
    const score = patch.reduce((sum, index) => sum + map.values[index], 0) / patch.length;
    if (score < BOX_THRESHOLD || patch.length < THINNEST ** 2) continue;
    const core = smallestBox(outlineOf(patch, map.width).map(([x, y]) => [x * scaleX, y * scaleY]));
    if (Math.min(core.length, core.height) < THINNEST * Math.min(scaleX, scaleY)) continue;
    const box = unclipped(core);
    boxes.push(box.height >= VERTICAL_RATIO * box.length ? turned(box, 1) : box);
    if (boxes.length === MAX_BOXES) break;
  }
  return boxes;
}
