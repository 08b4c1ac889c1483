import type { Backend, BackendPlugin, Kernel } from '../contract/backend.js';
import type { Device, MemoryInfo, NotPromise, PassedOver, Tensor } from '../contract/device.js';
import type { Call, Recorder } from '../operator/request.js';
import { checkData, checkDType, type DType, encode, impliedDType } from '../values/dtype.js';
import { asCaller, describe, OpError, refuse } from '../values/errors.js';
import { parseShape, type Shape } from '../values/shape.js';
import { Dispatcher } from './dispatch.js';
import { DISPATCH, type Owner } from './owner.js';
import { reference } from './reference.js';
import { TensorStore } from './store.js';
import { checkLength } from './tensor.js';

class DeviceHandle implements Owner {
  readonly info: Device['info'];
  readonly #driver: Backend;
  readonly #store: TensorStore = new TensorStore(this);
  readonly #dispatcher: Dispatcher = new Dispatcher(this);
  #closing: Promise<void> | undefined;
  recorder: Recorder | undefined;

  constructor(
    readonly backend: string,
    driver: Backend,
    readonly passedOver: readonly PassedOver[],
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
  const passedOver: PassedOver[] = [];
  for (const candidate of candidates) {
    const backend = candidate.name;
    try {
      if (candidate.abi === 1) return new DeviceHandle(backend, await candidate.start(), passedOver);
      const built = `built for plugin ABI ${describe(candidate.abi)}, but this core has ABI 1`;
      passedOver.push({ backend, reason: `${built}; install matching versions` });
    } catch (error) {
      passedOver.push({ backend, reason: error instanceof Error ? error.message : describe(error) });
    }
  }
  const reasons = passedOver.map(({ backend, reason }) => `${backend}: ${reason}`);
  throw new OpError('BACKEND_UNAVAILABLE', `createDevice: no backend could start. ${reasons.join('\n')}`);
}
