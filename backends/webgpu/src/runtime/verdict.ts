/** WebGPU reports a fault long after the call, so every buffer carries the verdict on the work that filled it. */
import { type ErrorCode, OpError } from '@visionops/core';

const CODES: Readonly<Record<GPUErrorFilter, ErrorCode>> = {
  'out-of-memory': 'OUT_OF_MEMORY',
  validation: 'INVALID_ARGUMENT',
  internal: 'DEVICE_LOST',
};

export class Verdict {
  readonly fault: Promise<OpError | undefined>;
  state: 'pending' | 'passed' | 'failed' = 'pending';

  constructor(faults: readonly Promise<OpError | undefined>[]) {
    this.fault = Promise.all(faults).then((all) => {
      const first = all.find(Boolean);
      this.state = first ? 'failed' : 'passed';
      return first;
    });
  }
}

/** The first fault among `verdicts`. `undefined` stands for one that has passed. */
export function allOf(verdicts: Iterable<Verdict | undefined>): Verdict | undefined {
  const open = [...new Set(verdicts)].filter((verdict) => verdict && verdict.state !== 'passed') as Verdict[];
  return open.length > 1 ? new Verdict(open.map(({ fault }) => fault)) : open[0];
}

/** Runs `body` in error scopes that close at once, so that they never catch another user of the device. */
export function judged<T>(device: GPUDevice, body: () => T): [T, Verdict] {
  const filters = Object.keys(CODES) as GPUErrorFilter[];
  const faults: Promise<OpError | undefined>[] = [];
  let result: T;
  for (const filter of filters.toReversed()) device.pushErrorScope(filter);
  try {
    result = body();
  } finally {
    for (const filter of filters) {
      const asFault = (error: { message: string } | null): OpError | undefined =>
        error ? new OpError(CODES[filter], `WebGPU ${filter} error: ${error.message}`) : undefined;
      faults.push(
        device.popErrorScope().then(asFault, (error: Error) => new OpError('DEVICE_LOST', error.message)),
      );
    }
  }
  return [result, new Verdict(faults)];
}
