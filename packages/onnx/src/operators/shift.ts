/**
 * Finds a temporal shift that is spelt as slices, pads and concats. It follows the values and not the nodes, so it
 * does not matter how an exporter computes the bounds. `compile` drops the calls that the shift replaces.
 */
import type { Tensor } from '@visionops/core';
import type { Shape } from '@visionops/core/operator';
import { temporalShift } from '@visionops/temporal-shift';
import { elementCount, isFloat } from '../values.js';

/** The tensor is `source[i + offset]` for `low <= i < high` along each axis, and zero elsewhere. */
interface Crop {
  readonly source: Tensor;
  readonly offset: readonly number[];
  readonly low: readonly number[];
  readonly high: readonly number[];
}

/** The axes of `[clips, frames, channels, ...]`. */
const [FRAMES, CHANNELS] = [1, 2];

/** By how many frames a part is shifted, if it is that and no more of the channels from `channel` on. */
function framesShifted(
  { source, offset, low, high }: Crop,
  part: Tensor,
  channel: number,
): number | undefined {
  const shift = offset[FRAMES];
  const isShift = source.shape.every((size, axis) => {
    if (axis === CHANNELS)
      return offset[axis] === channel && low[axis] === 0 && high[axis] === part.shape[axis];
    const by = axis === FRAMES ? shift : 0;
    return offset[axis] === by && low[axis] === Math.max(0, -by) && high[axis] === size - Math.max(0, by);
  });
  return isShift ? shift : undefined;
}

/** What is known of the tensors of one piece of a graph. */
export class Crops {
  readonly #crops = new Map<Tensor, Crop>();
  readonly #images = new Map<Tensor, Shape>();
  readonly #zeros = new Set<Tensor>();
  readonly #storedZeros: ReadonlySet<Tensor>;

  constructor(storedZeros: ReadonlySet<Tensor>) {
    this.#storedZeros = storedZeros;
  }

  clear(): void {
    this.#crops.clear();
    this.#images.clear();
    this.#zeros.clear();
  }

  noteZeros(tensor: Tensor): void {
    this.#zeros.add(tensor);
  }

  /** Notes that y is x under another shape. A shift of y then keeps x's height and width, and so its layout. */
  noteReshape(y: Tensor, x: Tensor): void {
    if (x.shape.length === 4) this.#images.set(y, x.shape);
  }

  /** Notes that `y[i]` is `x[i + start]`, or zero where x has no such element. */
  noteWindow(y: Tensor, x: Tensor, start: readonly number[]): void {
    if (y.shape.length <= CHANNELS || x.shape.includes(0) || !isFloat(y.dtype)) return;
    if (this.isZero(x)) this.#zeros.add(y);
    const origin = start.map(() => 0);
    const { source, offset, low, high } = this.#crops.get(x) ?? {
      source: x,
      offset: origin,
      low: origin,
      high: x.shape,
    };
    this.#crops.set(y, {
      source,
      offset: start.map((first, axis) => offset[axis] + first),
      low: start.map((first, axis) => Math.max(low[axis] - first, 0)),
      high: start.map((first, axis) => Math.min(high[axis] - first, y.shape[axis])),
    });
  }

  /** Notes that y joins `parts` along `axis`, which is padding if all but one are zeros. */
  noteConcat(y: Tensor, parts: readonly Tensor[], axis: number): void {
    const [x, another] = parts.filter((part) => !this.isZero(part));
    if (!x || another) return;
    const before = parts.slice(0, parts.indexOf(x)).reduce((sum, { shape }) => sum + shape[axis], 0);
    this.noteWindow(
      y,
      x,
      y.shape.map((_, other) => (other === axis ? -before : 0)),
    );
  }

  /** One call that gives what y, the concat of `parts` along `axis`, holds. */
  asTemporalShift(y: Tensor, parts: readonly Tensor[], axis: number): Tensor | undefined {
    const source = this.#crops.get(parts[0])?.source;
    if (!source || axis !== CHANNELS || parts.length > 3 || String(source.shape) !== String(y.shape))
      return undefined;
    let channel = 0;
    const [first, second, rest = 0] = parts.map((part) => {
      const crop = this.#crops.get(part);
      const shift = crop?.source === source ? framesShifted(crop, part, channel) : undefined;
      channel += part.shape[CHANNELS];
      return shift ?? Number.NaN;
    });
    if (Math.abs(first) !== 1 || second !== -first || rest !== 0) return undefined;
    const moved = parts[0].shape[CHANNELS] + parts[1].shape[CHANNELS];
    if (parts[0].shape[CHANNELS] !== Math.floor(moved / 2)) return undefined;

    const [clips, segments, channels, ...plane] = source.shape;
    const image = this.#images.get(source);
    const isSameImage = image?.[0] === clips * segments && image[1] === channels;
    const shape = isSameImage
      ? image
      : [clips * segments, channels, plane[0] ?? 1, elementCount(plane.slice(1))];
    const frames = source.reshape(shape) as Tensor<'float32'>;
    // Half a channel more, so that rounding the ratio cannot lose one.
    const shiftRatio = Math.min(0.5, (moved + 0.5) / (2 * channels));
    const order = first === 1 ? 'future-first' : 'past-first';
    return temporalShift(frames, { segments, shiftRatio, order }).reshape(source.shape);
  }

  isZero(tensor: Tensor): boolean {
    return this.#zeros.has(tensor) || this.#storedZeros.has(tensor);
  }
}
