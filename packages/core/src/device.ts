import { type Call, Dispatcher } from './dispatch.js';
import { checkData, checkDType, type DType, encode, impliedDType } from './dtype.js';
import { asCaller, describe, OpError, refuse } from './errors.js';
import type { Backend, BackendPlugin, Kernel } from './plugin.js';
import type { Recorder } from './recording.js';
import { reference } from './reference.js';
import { parseShape, type Shape } from './shape.js';
import { TensorStore } from './store.js';
import { checkLength, DISPATCH } from './tensor.js';
import type { Device, MemoryInfo, NotPromise, Tensor } from './types.js';

export class DeviceHandle implements Device {
  readonly info: Device['info'];
  readonly #driver: Backend;
  readonly #store: TensorStore = new TensorStore(this);
  readonly #dispatcher: Dispatcher = new Dispatcher(this);
  #closing: Promise<void> | undefined;
  /** Set while a tape records. */
  recorder: Recorder | undefined;

  constructor(
    readonly backend: string,
    driver: Backend,
  ) {
    this.#driver = driver;
    this.info = Object.freeze({ ...driver.info });
  }

  get driver(): Backend {
    return this.#driver;
  }

  get store(): TensorStore {
    return this.#store;
  }

  get closed(): boolean {
    return this.#closing !== undefined;
  }

  tensor<D extends DType>(data: unknown, shape: Shape, dtype?: D): Tensor<D> {
    return this.#whileOpen('device.tensor', () => {
      checkData(data);
      const type = checkDType('dtype', dtype ?? impliedDType(data)) as D;
      const sizes = parseShape(shape);
      checkLength('data', data.length, sizes);
      const bytes = encode(data, type);
      return this.#store.create(sizes, type, (buffer) => this.#driver.write(buffer, bytes));
    });
  }

  zeros<D extends DType>(shape: Shape, dtype?: D): Tensor<D> {
    return this.#whileOpen('device.zeros', () => {
      const type = checkDType('dtype', dtype ?? 'float32') as D;
      return this.#store.create(parseShape(shape), type, (buffer) => this.#driver.clear(buffer));
    });
  }

  register(...kernels: Kernel[]): void {
    this.#whileOpen('device.register', () => this.#dispatcher.register(kernels));
  }

  scope<T>(body: () => NotPromise<T>): T {
    this.#whileOpen('device.scope', () => {
      if (typeof body !== 'function') refuse('INVALID_ARGUMENT', 'body', 'a function', body);
    });
    return this.#store.scope(body);
  }

  idle(): Promise<void> {
    return this.#whileOpen('device.idle', () => this.#driver.fence());
  }

  memory(): MemoryInfo {
    return this.#store.totals();
  }

  close(): Promise<void> {
    // The peak cannot be asked for afterwards.
    this.#store.totals();
    this.#closing ??= this.#driver.close();
    return this.#closing;
  }

  [DISPATCH](call: Call): Record<string, Tensor> {
    return this.recorder ? this.recorder.call(call) : this.#dispatcher.run(call);
  }

  #whileOpen<T>(caller: string, body: () => T): T {
    if (this.closed) throw new OpError('DISPOSED', `${caller}: the device is closed`);
    return asCaller(caller, body);
  }
}

/** Of a plugin for another ABI, nothing but that number can be assumed. */
function isPlugin(candidate: BackendPlugin | undefined): boolean {
  return (
    typeof candidate?.start === 'function' || (typeof candidate?.abi === 'number' && candidate.abi !== 1)
  );
}

/**
 * Opens a device on the first plugin that starts, or on `reference()` when given none.
 * Rejects with `BACKEND_UNAVAILABLE`, and each plugin's reason, when none does.
 */
export async function createDevice(
  plugin: BackendPlugin | readonly BackendPlugin[] = reference(),
): Promise<Device> {
  const candidates = [plugin].flat();
  if (candidates.length === 0 || !candidates.every(isPlugin)) {
    refuse(
      'INVALID_ARGUMENT',
      'createDevice: plugin',
      'a plugin such as cpuNative(), or a list of them',
      plugin,
    );
  }
  const reasons: string[] = [];
  for (const candidate of candidates) {
    try {
      if (candidate.abi === 1) return new DeviceHandle(candidate.name, await candidate.start());
      const built = `built for plugin ABI ${describe(candidate.abi)}, but this core has ABI 1`;
      reasons.push(`${candidate.name}: ${built}; install matching versions`);
    } catch (error) {
      reasons.push(`${candidate.name}: ${error instanceof Error ? error.message : describe(error)}`);
    }
  }
  throw new OpError('BACKEND_UNAVAILABLE', `createDevice: no backend could start. ${reasons.join('\n')}`);
}
