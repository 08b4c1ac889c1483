import type { RoiPoolParams } from './shape.js';

/** Rounds one operation's result to the precision of box arithmetic. */
export type Round = (value: number) => number;

/** A box on the feature map: its image, and its corners times the scale. */
export interface Box {
  readonly round: Round;
  index: number;
  image: number;
  left: number;
  top: number;
  right: number;
  bottom: number;
}

const MAX_COORDINATE = 2 ** 24;

/** Visits every box but the void ones: those of no image, or with a corner that is NaN or out of range. */
export function forEachBox(
  { x, y, spatialScale, boxDType }: RoiPoolParams,
  rois: Float64Array,
  visit: (box: Box) => void,
): void {
  const round: Round = boxDType === 'float32' ? Math.fround : Number;
  const scale = round(spatialScale);
  const box: Box = { round, index: 0, image: 0, left: 0, top: 0, right: 0, bottom: 0 };
  for (let k = 0; k < y.batch; k++) {
    box.index = k;
    box.image = Math.trunc(rois[5 * k]);
    box.left = round(rois[5 * k + 1] * scale);
    box.top = round(rois[5 * k + 2] * scale);
    box.right = round(rois[5 * k + 3] * scale);
    box.bottom = round(rois[5 * k + 4] * scale);
    const reach = Math.max(Math.abs(box.left), Math.abs(box.top), Math.abs(box.right), Math.abs(box.bottom));
    if (box.image >= 0 && box.image < x.batch && reach <= MAX_COORDINATE) visit(box);
  }
}
