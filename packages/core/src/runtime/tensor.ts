import type { Device, Tensor } from '../contract/device.js';
import {
  ARRAY_TYPES,
  type ArrayOf,
  allocating,
  bytesOf,
  checkArrayType,
  checkAttached,
  checkData,
  type DType,
  encode,
} from '../values/dtype.js';
import { asCaller, OpError, refuse } from '../values/errors.js';
import { elementCount, formatShape, parseReshape, type Shape } from '../values/shape.js';
import { DISPATCH, type Owner, type Storage } from './owner.js';

// Registered, so that two copies of core recognise each other's tensors.
const STORAGE: unique symbol = Symbol.for('visionops.storage');
const DISPOSE: typeof Symbol.dispose = (Symbol.dispose ?? Symbol.for('Symbol.dispose')) as never;

export function isTensor(value: unknown): value is TensorHandle {
  return typeof value === 'object' && value !== null && STORAGE in value;
}

/** The storage behind a tensor that is still usable. */
export function storageOf(name: string, tensor: Tensor): Storage {
  if ((tensor.device as Owner).closed) throw new OpError('DISPOSED', `${name} is on a closed device`);
  const storage = (tensor as TensorHandle)[STORAGE];
  if (!storage) throw new OpError('DISPOSED', `${name} has been disposed`);
  return storage;
}

export function checkLength(name: string, length: number, shape: Shape): void {
  if (length === elementCount(shape)) return;
  const expected = `${elementCount(shape)} values for shape ${formatShape(shape)}`;
  throw new OpError('SHAPE_MISMATCH', `${name} must hold ${expected}, got ${length}`);
}

export class TensorHandle<D extends DType = DType> implements Tensor<D> {
  readonly #device: Owner;
  #storage: Storage | undefined;

  constructor(
    device: Owner,
    storage: Storage,
    readonly shape: Shape,
    readonly dtype: D,
  ) {
    this.#device = device;
    this.#storage = storage;
    Object.freeze(this);
  }

  get device(): Owner {
    return this.#device;
  }

  get [STORAGE](): Storage | undefined {
    return this.#storage;
  }

  get [Symbol.toStringTag](): string {
    return 'Tensor';
  }

  read(into?: ArrayOf<D>): Promise<ArrayOf<D>> {
    return asCaller('tensor.read', () => {
      const { buffer } = storageOf('the tensor', this);
      const { driver } = this.#device;
      const count = elementCount(this.shape);
      if (into === undefined && driver.readNew)
        return driver.readNew(buffer).then((bytes) => new ARRAY_TYPES[this.dtype](bytes) as ArrayOf<D>);
      const values = into ?? (allocating(() => new ARRAY_TYPES[this.dtype](count)) as ArrayOf<D>);
      checkArrayType('into', values, this.dtype);
      checkAttached('into', values);
      checkLength('into', values.length, this.shape);
      return driver.read(buffer, bytesOf(values)).then(() => {
        if (values.length === count) return values;
        throw new OpError('INVALID_ARGUMENT', 'tensor.read: into was detached or resized during the read');
      });
    });
  }

  write(data: unknown): void {
    asCaller('tensor.write', () => {
      checkData(data);
      checkLength('data', data.length, this.shape);
      const bytes = encode(data, this.dtype);
      // Last, since reading a plain array can run a getter that disposes this tensor.
      const storage = storageOf('the tensor', this);
      this.#device.driver.write(storage.buffer, bytes);
      storage.version++;
    });
  }

  reshape(shape: Shape): Tensor<D> {
    const view = asCaller('tensor.reshape', () =>
      this.#device.store.share(storageOf('the tensor', this), parseReshape(this.shape, shape), this.dtype),
    );
    this.#device.recorder?.reshaped(this, view);
    return view;
  }

  to(device: Device): Promise<Tensor<D>> {
    const { buffer } = asCaller('tensor.to', () => {
      if (!(DISPATCH in Object(device))) refuse('INVALID_ARGUMENT', 'device', 'a device', device);
      return storageOf('the tensor', this);
    });
    if (device !== this.#device)
      return this.read().then((data) => device.tensor(data, this.shape, this.dtype));
    const { store, driver } = this.#device;
    const copy = store.create(this.shape, this.dtype, (target) => driver.copy(buffer, target));
    // The copy arrives after any open scope has ended, as one from another device does.
    store.leaveScope(copy);
    return Promise.resolve(copy);
  }

  dispose(): void {
    const storage = this.#storage;
    this.#storage = undefined;
    if (storage) this.#device.store.release(this, storage);
  }

  [DISPOSE](): void {
    this.dispose();
  }
}
