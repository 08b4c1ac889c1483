import type { Tensor } from '@visionops/core';

/** The tensors that a run must dispose of. */
export class Holdings {
  readonly #held = new Set<Tensor>();
  readonly #borrowed: readonly ReadonlySet<Tensor>[];

  constructor(...borrowed: ReadonlySet<Tensor>[]) {
    this.#borrowed = borrowed;
  }

  /** Takes those that are not borrowed. */
  adopt(tensors: Iterable<Tensor>): void {
    for (const tensor of tensors) if (!this.#borrowed.some((set) => set.has(tensor))) this.#held.add(tensor);
  }

  /** Hands some over to the caller, and disposes of the rest. */
  release(tensors: Iterable<Tensor>): void {
    for (const tensor of tensors) this.#held.delete(tensor);
    this.keepOnly([]);
  }

  keepOnly(tensors: Iterable<Tensor>): void {
    const kept = new Set(tensors);
    for (const tensor of this.#held) {
      if (kept.has(tensor)) continue;
      tensor.dispose();
      this.#held.delete(tensor);
    }
  }
}
