import { totalmem } from 'node:os';

/**
 * The bytes that a device may take. In a container the process may use fewer than the machine has, and is
 * killed rather than refused when it takes more, so a part is left for Node itself and the caller's arrays.
 */
export function usableMemory(): number {
  const all = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return all - Math.min(Math.ceil(all / 4), 2 ** 30);
}
