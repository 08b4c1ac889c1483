/** V8 starts a full collection once memory outside its heap has grown by 64 MiB. */
const BALLAST_BYTES = 80 * 2 ** 20;

function thresholdAbove(bytes: number): number {
  return 1.25 * bytes + 64 * 2 ** 20;
}

/**
 * A collector sees a tensor's small handle and not its memory, so forgotten tensors could fill a device before
 * it ever ran. This shows it memory that it does count, whenever a device holds much more than before. A program
 * that disposes of its tensors soon stops reaching new heights, and pays nothing from then on.
 */
export class CollectionPrompt {
  #threshold = thresholdAbove(0);

  grewTo(liveBytes: number): void {
    if (liveBytes <= this.#threshold) return;
    this.#threshold = thresholdAbove(liveBytes);
    try {
      // Never touched, so it takes addresses but no pages.
      new ArrayBuffer(BALLAST_BYTES);
    } catch {
      // An engine collects before it gives up on an allocation, which serves as well.
    }
  }

  /** A forgotten tensor has been reclaimed, so there will be more. */
  reclaimedTo(liveBytes: number): void {
    this.#threshold = Math.min(this.#threshold, thresholdAbove(liveBytes));
  }
}
