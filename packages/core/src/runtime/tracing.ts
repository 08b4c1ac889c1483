/** What a compiler needs of a device: tensors that have no values, and kernels that it plans itself. */
import type { Device, Tensor } from '../contract/device.js';
import type { AnyOperator, Planner } from '../operator/definition.js';
import { OpError } from '../values/errors.js';
import type { TensorSpec } from '../values/shape.js';
import { DISPATCH, type Owner, type Storage } from './owner.js';
import { storageOf } from './tensor.js';

class NoStorage implements Storage {
  readonly bytes: number = 0;
  /** One more than there are, so that the store never frees it. */
  handles: number = 1;
  version: number = 0;

  get buffer(): never {
    const why = 'compile is tracing its function, and this tensor has no values yet';
    throw new OpError('INVALID_ARGUMENT', `${why}; return it from the function, and use it outside`);
  }
}

/** A tensor that takes no memory. Whatever needs its values is refused. */
export function placeholder(device: Device, { shape, dtype }: TensorSpec): Tensor {
  return (device as Owner).store.share(new NoStorage(), Object.freeze([...shape]), dtype);
}

/** What a tensor has in common with its reshapes, and with no other tensor. */
export function identityOf(tensor: Tensor): object {
  return storageOf('the tensor', tensor);
}

/** What plans kernels on a device that has no recorder, registered ones included. Only a lowering is handed it. */
export function plannerOf(device: Device): Planner {
  let found: Planner | undefined;
  const operator: Omit<AnyOperator, 'reference'> = {
    id: 'planner',
    name: 'planner',
    inputs: {},
    options: {},
    resolve: () => ({
      outputs: {},
      params: undefined,
      lowering(_, planner) {
        found = planner;
        return () => {};
      },
    }),
  };
  (device as Owner)[DISPATCH]({ operator, inputs: {}, settings: undefined });
  return found as Planner;
}
