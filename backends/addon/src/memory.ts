import { totalmem } from 'node:os';

/** The bytes that the process may really use, which in a container are fewer than the machine has. */
export function usableMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}
