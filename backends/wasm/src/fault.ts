import type { ErrorCode } from '@visionops/core';

/** An error as it crosses between threads. The caller's thread makes an OpError of it. */
export interface FaultData {
  readonly code: ErrorCode;
  readonly message: string;
}

/** A failure that the device outlives. Anything else that is thrown while it works, such as a trap, loses it. */
export class Fault implements FaultData {
  constructor(
    readonly code: ErrorCode,
    readonly message: string,
  ) {}
}

export function messageOf(error: unknown): string {
  return (error as Partial<Error> | undefined)?.message ?? String(error);
}
