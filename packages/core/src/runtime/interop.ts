/** For a backend that lets its users share memory with other libraries. */

import type { Backend } from '../contract/backend.js';
import type { Device, Tensor } from '../contract/device.js';
import { checkDType, type DType } from '../values/dtype.js';
import { OpError, refuse } from '../values/errors.js';
import { byteLength, parseShape, type Shape } from '../values/shape.js';
import { DISPATCH, type Owner } from './owner.js';
import { isTensor, storageOf } from './tensor.js';

/** What the plugin's `start` returned for an open device. */
export function backendOf(device: Device): Backend {
  if (!(DISPATCH in Object(device))) refuse('INVALID_ARGUMENT', 'device', 'a device', device);
  const { closed, driver } = device as Owner;
  if (closed) throw new OpError('DISPOSED', 'the device is closed');
  return driver;
}

/** The backend's buffer behind a tensor. */
export function bufferOf(tensor: Tensor): unknown {
  if (!isTensor(tensor)) refuse('INVALID_ARGUMENT', 'tensor', 'a tensor', tensor);
  return storageOf('the tensor', tensor).buffer;
}

/** A tensor on the buffer that `provide` gives in place of the backend's `alloc`. It is freed like any other. */
export function tensorOn<D extends DType>(
  device: Device,
  shape: Shape,
  dtype: D,
  provide: (bytes: number) => unknown,
): Tensor<D> {
  backendOf(device);
  checkDType('dtype', dtype);
  const sizes = parseShape(shape);
  return (device as Owner).store.adopt(provide(byteLength({ shape: sizes, dtype })), sizes, dtype);
}
