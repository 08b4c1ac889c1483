/** The seeded choices that a case is made of. Float dtypes share them, so that one golden serves all three. */
import type { DType, Layout } from '@visionops/core';
import type { Shape } from '@visionops/core/operator';
import { countOf, generate, type HostTensor, inLayout } from '../host.js';
import { Random } from '../random.js';

/** What a case is drawn for. */
export interface Purpose {
  /** About how many elements its largest tensor has. */
  readonly budget: number;
  /** It keeps to what PyTorch can do, and to values that every float dtype holds. */
  readonly forPyTorch?: boolean;
  /** `extremes` are of every magnitude. A row or a window with more than a few of them is only ever NaN. */
  readonly hostile?: 'few non-finite' | 'few extremes' | 'extremes' | 'indices';
}

/** Sizes round the lengths of vectors, blocks and threads' shares. */
const EDGES = [
  1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 49, 63, 64, 65, 127, 128, 129, 255, 256, 257, 511,
  513, 1023, 1024, 1025, 2049, 4095, 4097, 8193, 16_385, 32_768, 65_537, 70_000,
];

/** Cases above this many elements are there for their size, and are never empty or scalar. */
const LARGEST_EMPTIED = 20_000;

const NON_FINITE = [Number.NaN, Infinity, -Infinity];

const FLOAT_RANGES: Partial<Record<DType, readonly [least: number, most: number]>> = {
  float16: [2 ** -24, 65_504],
  float32: [2 ** -149, 3.402_823_4e38],
  float64: [Number.MIN_VALUE, Number.MAX_VALUE],
};

/** Each wraps into a narrower type as one of its own bounds, or as a value that truncation would make harmless. */
const WILD_INTEGERS = [7n, 8n, 31n, 32n, 53n, 63n].flatMap((bits) => [
  1n << bits,
  (1n << bits) - 1n,
  -(1n << bits) + 1n,
]);

export function isFloat(dtype: DType): boolean {
  return dtype.startsWith('float');
}

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, i) => i);
}

function extremeOf(dtype: DType, random: Random): number {
  const [least, most] = FLOAT_RANGES[dtype] ?? [0, 0];
  const anyMagnitude = 2 ** random.between(Math.log2(least), Math.log2(most));
  // Exponentials leave float32 at about 100, and float64 at about 740.
  const exponents = [random.between(0, 20), random.between(0, 110), random.between(0, 760)];
  const rare = [random.pick([0, 0.5, 1, 2.5, 3, least, most]), random.pick(NON_FINITE)];
  return (
    random.pick([-1, 1]) * random.pick([anyMagnitude, 2 ** random.between(-30, 30), ...rare, ...exponents])
  );
}

function spoilIntegers({ data }: HostTensor, random: Random, others: readonly number[]): void {
  for (let i = 0; i < data.length; i++) {
    if (random.below(3) > 0) continue;
    const value = random.below(2) ? random.pick(WILD_INTEGERS) : BigInt(random.pick(others));
    data[i] = data instanceof BigInt64Array ? value : Number(BigInt.asIntN(32, value));
  }
}

export class Draw extends Random {
  readonly dtype: DType;
  readonly purpose: Purpose;
  readonly layout: Layout;
  /** Counts a family's cases. */
  readonly turn: number;

  constructor(seed: number, turn: number, dtype: DType, purpose: Purpose) {
    super(seed);
    this.dtype = dtype;
    this.purpose = purpose;
    this.turn = turn;
    this.layout = this.cycle(['NCHW', 'NHWC'] as const);
  }

  /** Each item in its turn, where chance might miss one. */
  cycle<T>(items: readonly T[]): T {
    return items[this.turn % items.length];
  }

  /** An integer, with both bounds included. */
  from(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  flag(): boolean {
    return this.below(2) === 1;
  }

  maybe<T>(value: T): T | undefined {
    return this.flag() ? value : undefined;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.map(() => rest.splice(this.below(rest.length), 1)[0]);
  }

  #needsElements(): boolean {
    return this.purpose.budget > LARGEST_EMPTIED || this.purpose.hostile !== undefined;
  }

  /** From `least` to 8, and mostly low. */
  rank(least = 0): number {
    return Math.max(
      least,
      Number(this.#needsElements()),
      this.pick([0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8]),
    );
  }

  /** A shape that nearly fills the budget, with no size of 0. */
  filled(rank: number, budget = this.purpose.budget): number[] {
    let left = budget;
    const sizes = range(rank).map((i) => {
      // Some shapes have one long axis, and the others are even.
      const share = i === rank - 1 ? left : left ** (this.pick([0.5, 1, 1, 2]) / (rank - i));
      const fitting = EDGES.filter((size) => size <= Math.max(2, share));
      const size = this.pick(fitting.slice(i === rank - 1 ? -3 : -6));
      left /= size;
      return size;
    });
    return this.shuffled(sizes);
  }

  /** As `filled`, but now and then empty. */
  shape(rank = this.rank()): number[] {
    const shape = this.filled(rank);
    const isEmpty = rank > 0 && !this.purpose.forPyTorch && !this.#needsElements() && this.below(10) === 0;
    return isEmpty ? shape.with(this.below(rank), 0) : shape;
  }

  /** An image in this case's layout, with at least `least` rows and columns. */
  image(least = 1, budget = this.purpose.budget): HostTensor {
    const batch = this.pick(this.purpose.forPyTorch ? [1, 2] : [1, 1, 1, 1, 2, 2, 3, 0]);
    const [channels, height, width] = this.filled(3, budget / (batch || 1));
    return this.tensor(
      inLayout([batch, channels, Math.max(height, least), Math.max(width, least)], this.layout),
    );
  }

  /** A shape that broadcasts to `shape`. */
  within(shape: Shape): number[] {
    const kept = shape.slice(this.flag() ? 0 : this.from(0, shape.length));
    return this.below(3) === 0 ? kept : kept.map((size) => (this.below(3) === 0 ? 1 : size));
  }

  /** An axis, counted from either end. */
  axis(rank: number): number {
    return this.from(-rank, rank - 1);
  }

  /** One or more different axes. */
  axes(rank: number): number[] {
    const chosen = this.shuffled(range(rank)).slice(0, this.pick([1, 1, 2, this.from(1, rank)]));
    return chosen.map((axis) => (this.flag() ? axis : axis - rank));
  }

  /** Floats from -4 to 4, or integers up to 20, as `change` leaves them. Multiples of 1/8 make ties common. */
  tensor(
    shape: Shape,
    change = (value: number, _random: Random): number => value,
    dtype = this.dtype,
  ): HostTensor {
    const { forPyTorch, hostile } = this.purpose;
    const spoilsValues = hostile !== undefined && hostile !== 'indices';
    const random = new Random(this.int32());
    const isCoarse = random.below(3) === 0 || forPyTorch;
    const share = hostile === 'extremes' ? 0.75 : 3 / (countOf(shape) + 8);
    const tensor = generate({ shape, dtype }, () => {
      if (dtype === 'bool') return change(random.below(2), random);
      if (!isFloat(dtype)) return change(random.below(41) - (dtype === 'uint8' ? 0 : 20), random);
      if (spoilsValues && random.between(0, 1) < share)
        return hostile === 'few non-finite' ? random.pick(NON_FINITE) : extremeOf(dtype, random);
      return change(isCoarse ? (random.below(65) - 32) / 8 : random.between(-4, 4), random);
    });
    const hasBounds = !isFloat(dtype) && dtype !== 'bool';
    if (hasBounds && spoilsValues) spoilIntegers(tensor, random, [-1, 0]);
    return tensor;
  }

  /** Indices along an axis of `size`, some of them negative. */
  indices(shape: Shape, size: number): HostTensor {
    const random = new Random(this.int32());
    const dtype = random.pick(['int32', 'int64'] as const);
    const tensor = generate({ shape, dtype }, () => random.below(2 * size) - size);
    if (this.purpose.hostile === 'indices') spoilIntegers(tensor, random, [size, -size - 1, size + 1]);
    return tensor;
  }
}
