/** WebGPU reports an error long after the call, so every buffer carries the error scope of the work that filled it. */
import { type ErrorCode, OpError } from '@visionops/core';
import { paced } from '#gpu';

const CODES: Readonly<Record<GPUErrorFilter, ErrorCode>> = {
  'out-of-memory': 'OUT_OF_MEMORY',
  validation: 'INVALID_ARGUMENT',
  internal: 'DEVICE_LOST',
};

export type PendingError = Promise<OpError | undefined>;

/** What one or more closed error scopes caught. */
export class ErrorScope {
  /** The first of them. */
  readonly error: PendingError;
  state: 'pending' | 'valid' | 'invalid' = 'pending';

  constructor(errors: readonly PendingError[]) {
    this.error = Promise.all(errors).then((all) => {
      const first = all.find(Boolean);
      this.state = first ? 'invalid' : 'valid';
      return first;
    });
  }
}

/** One scope that stands for all of `scopes`. `undefined` stands for one that is known to be valid. */
export function allOf(scopes: Iterable<ErrorScope | undefined>): ErrorScope | undefined {
  const open = [...new Set(scopes)].filter((scope) => scope && scope.state !== 'valid') as ErrorScope[];
  return open.length > 1 ? new ErrorScope(open.map(({ error }) => error)) : open[0];
}

/** Runs `body` in error scopes that close at once, so that they never catch another user of the device. */
export function withErrorScope<T>(device: GPUDevice, body: () => T): [T, ErrorScope] {
  const filters = Object.keys(CODES) as GPUErrorFilter[];
  const pop = (filter: GPUErrorFilter): PendingError =>
    device.popErrorScope().then(
      (error) => (error ? new OpError(CODES[filter], `WebGPU ${filter} error: ${error.message}`) : undefined),
      (error: Error) => new OpError('DEVICE_LOST', error.message),
    );
  let result: T;
  let errors: PendingError[];
  for (const filter of filters.toReversed()) device.pushErrorScope(filter);
  try {
    result = paced(body);
  } finally {
    errors = paced(() => filters.map(pop));
  }
  return [result, new ErrorScope(errors)];
}
