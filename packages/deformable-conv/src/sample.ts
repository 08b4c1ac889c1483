import type { Image } from '@visionops/core/operator';

/** A bilinear sampling position, reused from one tap to the next. A corner outside the image counts as 0. */
export class Sample {
  /** Whether -1 < row < H and -1 < column < W. Outside, the sample and all its gradients are 0. */
  inside = false;
  readonly #image: Image;
  #top = 0;
  #left = 0;
  #down = 0;
  #right = 0;

  constructor(image: Image) {
    this.#image = image;
  }

  /** Adding the whole parts only keeps a tiny offset from being rounded away. */
  moveTo(row: number, column: number, dy: number, dx: number): void {
    this.#top = row + Math.floor(dy);
    this.#left = column + Math.floor(dx);
    this.#down = dy - Math.floor(dy);
    this.#right = dx - Math.floor(dx);
    const { height, width } = this.#image;
    this.inside = dy > -1 - row && dy < height - row && dx > -1 - column && dx < width - column;
  }

  /** The interpolated value in the plane that starts at `plane`. */
  value(x: Float64Array, plane: number): number {
    if (!this.inside) return 0;
    return (1 - this.#down) * this.#alongRow(x, plane, 0) + this.#down * this.#alongRow(x, plane, 1);
  }

  /** The value's derivative by the row. */
  rowSlope(x: Float64Array, plane: number): number {
    return this.#alongRow(x, plane, 1) - this.#alongRow(x, plane, 0);
  }

  /** The value's derivative by the column. */
  columnSlope(x: Float64Array, plane: number): number {
    const upper = this.#corner(x, plane, 0, 1) - this.#corner(x, plane, 0, 0);
    const lower = this.#corner(x, plane, 1, 1) - this.#corner(x, plane, 1, 0);
    return (1 - this.#down) * upper + this.#down * lower;
  }

  /** The adjoint of `value`: shares `amount` among the corners. */
  spread(dx: Float64Array, plane: number, amount: number): void {
    for (let i = 0; i < 2; i++) {
      for (let j = 0; j < 2; j++) {
        const offset = this.#offsetOf(i, j);
        const share = (i ? this.#down : 1 - this.#down) * (j ? this.#right : 1 - this.#right);
        if (offset >= 0) dx[plane + offset] += share * amount;
      }
    }
  }

  #alongRow(x: Float64Array, plane: number, i: number): number {
    return (1 - this.#right) * this.#corner(x, plane, i, 0) + this.#right * this.#corner(x, plane, i, 1);
  }

  #corner(x: Float64Array, plane: number, i: number, j: number): number {
    const offset = this.#offsetOf(i, j);
    return offset < 0 ? 0 : x[plane + offset];
  }

  #offsetOf(i: number, j: number): number {
    const { height, width, pixelStride } = this.#image;
    const row = this.#top + i;
    const column = this.#left + j;
    return row >= 0 && row < height && column >= 0 && column < width
      ? (row * width + column) * pixelStride
      : -1;
  }
}
