import type { MemoryInfo, Tensor } from '../contract/device.js';
import type { DType } from '../values/dtype.js';
import { classOf, OpError } from '../values/errors.js';
import { byteLength, type Shape } from '../values/shape.js';
import { CollectionPrompt } from './collection.js';
import type { Owner, Storage, Store } from './owner.js';
import { isTensor, TensorHandle } from './tensor.js';

function isContainer(value: unknown): value is object {
  if (typeof value === 'function' || Array.isArray(value)) return true;
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** The tensors in `value`, looking through arrays, plain objects and the properties of functions. */
function tensorsIn(value: unknown): Set<unknown> {
  const found = new Set([value]);
  for (const item of found) {
    if (!isContainer(item)) continue;
    for (const child of Object.values(item)) if (isTensor(child) || isContainer(child)) found.add(child);
  }
  return found;
}

function refusePromise(): never {
  const remedy = 'return the tensors, and await outside the scope';
  throw new OpError('INVALID_ARGUMENT', `device.scope: body returns a promise; ${remedy}`);
}

/** The lifetimes of one device's tensors: reference counts, scopes and the totals for `memory()`. */
export class TensorStore implements Store {
  readonly #device: Owner;
  /** A backstop only: finalizers do not run in a synchronous loop. */
  readonly #forgotten = new FinalizationRegistry<Storage>((storage) => {
    this.#drop(storage);
    this.#prompt.reclaimedTo(this.#liveBytes);
  });
  readonly #prompt = new CollectionPrompt();
  #scope: Set<Tensor> | undefined;
  #tensors = 0;
  #liveBytes = 0;
  #peakBytes = 0;

  constructor(device: Owner) {
    this.#device = device;
  }

  create<D extends DType>(shape: Shape, dtype: D, fill?: (buffer: unknown) => void): Tensor<D> {
    const buffer = this.#device.driver.alloc(byteLength({ shape, dtype }));
    try {
      fill?.(buffer);
    } catch (error) {
      this.#device.driver.free(buffer);
      throw error;
    }
    return this.adopt(buffer, shape, dtype);
  }

  adopt<D extends DType>(buffer: unknown, shape: Shape, dtype: D): Tensor<D> {
    const bytes = byteLength({ shape, dtype });
    this.#liveBytes += bytes;
    this.#peakBytes = Math.max(this.#peakBytes, this.#liveBytes);
    this.#prompt.grewTo(this.#liveBytes);
    return this.share({ buffer, bytes, handles: 0, version: 0 }, shape, dtype);
  }

  share<D extends DType>(storage: Storage, shape: Shape, dtype: D): Tensor<D> {
    const tensor = new TensorHandle(this.#device, storage, shape, dtype);
    storage.handles++;
    this.#tensors++;
    this.#scope?.add(tensor);
    this.#forgotten.register(tensor, storage, tensor);
    return tensor;
  }

  release(tensor: Tensor, storage: Storage): void {
    this.#forgotten.unregister(tensor);
    this.leaveScope(tensor);
    this.#drop(storage);
  }

  leaveScope(tensor: Tensor): void {
    this.#scope?.delete(tensor);
  }

  scope<T>(body: () => T): T {
    // Before it starts, since nothing could stop the part after its first await.
    if (classOf(body) === 'AsyncFunction') refusePromise();
    const outer = this.#scope;
    const made = new Set<Tensor>();
    let kept = new Set<unknown>();
    this.#scope = made;
    try {
      const result = body();
      if (typeof (result as Partial<PromiseLike<unknown>> | undefined)?.then === 'function') {
        // The rest of the body will fail on its disposed tensors; the error below is the one to see.
        (result as PromiseLike<unknown>).then(undefined, () => {});
        refusePromise();
      }
      kept = tensorsIn(result);
      return result;
    } finally {
      this.#scope = outer;
      for (const tensor of made) {
        if (kept.has(tensor)) outer?.add(tensor);
        else tensor.dispose();
      }
    }
  }

  totals(): MemoryInfo {
    if (this.#device.closed) return { tensors: 0, liveBytes: 0, cachedBytes: 0, peakBytes: this.#peakBytes };
    const { cachedBytes, peakBytes } = this.#device.driver.memory();
    this.#peakBytes = Math.max(this.#peakBytes, peakBytes);
    return { tensors: this.#tensors, liveBytes: this.#liveBytes, cachedBytes, peakBytes: this.#peakBytes };
  }

  #drop(storage: Storage): void {
    if (this.#device.closed) return;
    this.#tensors--;
    if (--storage.handles > 0) return;
    this.#liveBytes -= storage.bytes;
    this.#device.driver.free(storage.buffer);
  }
}
