/** Repeatable tensor values. fast-check picks shapes and a seed; drawing each element from it would be slow. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed | 0;
  }

  /** A Weyl sequence through MurmurHash3's finalizer. */
  int32(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return bits ^ (bits >>> 16);
  }

  between(low: number, high: number): number {
    return low + (high - low) * (this.int32() / 2 ** 32 + 0.5);
  }

  below(end: number): number {
    return Math.floor(this.between(0, end));
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }
}
