/** The options of `sum` and the other reductions. */
export interface ReduceOptions {
  /** The axis or axes to reduce. By default, all. `[]` reduces none. */
  readonly axis?: number | readonly number[] | undefined;
  /** Whether reduced axes stay, with size 1. Default false. */
  readonly keepDims?: boolean | undefined;
}

/** The options of `argmax` and `argmin`. */
export interface ArgOptions {
  /** The axis to search along. By default, the index counts all elements in their order. */
  readonly axis?: number | undefined;
  /** Whether reduced axes stay, with size 1. Default false. */
  readonly keepDims?: boolean | undefined;
  /** Which of equal extrema is named. Default `'first'`. */
  readonly ties?: 'first' | 'last' | undefined;
}

/** The options of `cumsum`. */
export interface CumsumOptions {
  /** The axis to sum along. */
  readonly axis: number;
  /** Whether each sum leaves out its own element. Default false. */
  readonly exclusive?: boolean | undefined;
  /** Whether the sums run from the last element back. Default false. */
  readonly reverse?: boolean | undefined;
}

/** The options of `topk`. */
export interface TopkOptions {
  /** How many elements to take, up to the axis's size. */
  readonly k: number;
  /** Default -1, the last. */
  readonly axis?: number | undefined;
  /** False takes the smallest. Default true. */
  readonly largest?: boolean | undefined;
}
