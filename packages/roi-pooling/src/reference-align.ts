import { planeStart } from '@visionops/core/operator';
import { forEachBox, type Round } from './box.js';
import type { AlignBackwardInputs, AlignGradients, Inputs, Outputs, RoiAlignParams } from './shape.js';

/** The sample positions of a box along one axis, reused from one box to the next. */
class Samples {
  /** Samples per bin, those outside the image included. */
  count = 0;
  #start = 0;
  #bin = 0;
  #round: Round = Number;

  constructor(
    private readonly params: RoiAlignParams,
    private readonly bins: number,
    private readonly limit: number,
  ) {}

  cover(from: number, to: number, round: Round): void {
    const { aligned, samplingRatio } = this.params;
    const shift = aligned ? 0.5 : 0;
    this.#round = round;
    this.#start = round(from - shift);
    const size = round(round(to - shift) - this.#start);
    this.#bin = round((aligned ? size : Math.max(size, 1)) / round(this.bins));
    this.count = samplingRatio || Math.max(Math.ceil(this.#bin), 0);
  }

  position(p: number, i: number): number {
    const round = this.#round;
    const binStart = round(this.#start + round(round(p) * this.#bin));
    return round(binStart + round(round(round(round(i) + 0.5) * this.#bin) / this.count));
  }

  /**
   * The samples of bin `p` that lie in [-1, limit] are those from `edge(p, 'first')` up to `edge(p, 'end')`.
   * Positions are monotonic, so a search finds them, and a huge box costs no more than the image.
   */
  edge(p: number, which: 'first' | 'end'): number {
    const rising = this.#bin >= 0;
    let low = 0;
    let high = this.count;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const position = this.position(p, middle);
      const notYet = rising ? position < -1 : position > this.limit;
      const past = rising ? position > this.limit : position < -1;
      if (which === 'first' ? notYet : !past) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** A position moved into the image. */
  clamped(p: number, i: number): number {
    return Math.min(Math.max(this.position(p, i), 0), this.limit - 1);
  }
}

/** Visits each term `y[to] += share * x[from]`; the indices are those of channel 0. */
function forEachTerm(
  params: RoiAlignParams,
  rois: Float64Array,
  visit: (from: number, to: number, share: number) => void,
): void {
  const { x, y } = params;
  if (x.height * x.width === 0) return;
  const rows = new Samples(params, y.height, x.height);
  const columns = new Samples(params, y.width, x.width);

  const interpolate = (plane: number, to: number, row: number, column: number): void => {
    const down = row - Math.floor(row);
    const right = column - Math.floor(column);
    for (let i = 0; i < 2; i++) {
      for (let j = 0; j < 2; j++) {
        const pixel =
          Math.min(Math.floor(row) + i, x.height - 1) * x.width +
          Math.min(Math.floor(column) + j, x.width - 1);
        const share = (i ? down : 1 - down) * (j ? right : 1 - right);
        visit(plane + pixel * x.pixelStride, to, share / (rows.count * columns.count));
      }
    }
  };

  forEachBox(params, rois, (box) => {
    rows.cover(box.top, box.bottom, box.round);
    columns.cover(box.left, box.right, box.round);
    const plane = planeStart(x, box.image, 0);
    for (let p = 0; p < y.height; p++) {
      for (let q = 0; q < y.width; q++) {
        const to = planeStart(y, box.index, 0) + (p * y.width + q) * y.pixelStride;
        const firstColumn = columns.edge(q, 'first');
        const endColumn = columns.edge(q, 'end');
        for (let i = rows.edge(p, 'first'), endRow = rows.edge(p, 'end'); i < endRow; i++) {
          for (let j = firstColumn; j < endColumn; j++)
            interpolate(plane, to, rows.clamped(p, i), columns.clamped(q, j));
        }
      }
    }
  });
}

export function alignForward(params: RoiAlignParams, { x, rois }: Inputs, { y }: Outputs): void {
  const [xStep, yStep] = [params.x.channelStride, params.y.channelStride];
  forEachTerm(params, rois, (from, to, share) => {
    for (let c = 0; c < params.x.channels; c++) y[to + c * yStep] += share * x[from + c * xStep];
  });
}

export function alignBackward(
  params: RoiAlignParams,
  { dy, rois }: AlignBackwardInputs,
  { x: dx }: AlignGradients,
): void {
  const [xStep, yStep] = [params.x.channelStride, params.y.channelStride];
  forEachTerm(params, rois, (from, to, share) => {
    for (let c = 0; c < params.x.channels; c++) dx[from + c * xStep] += share * dy[to + c * yStep];
  });
}
