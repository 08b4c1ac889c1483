/** What a model may ask for. The README states each of these. */
import { OpError } from '@visionops/core';

/** Nodes, subgraphs' included. Large transformers have a few thousand. */
export const MAX_NODES = 100_000;
/** Names, attributes and their numbers, each of which takes more memory than its bytes in the file. */
export const MAX_ENTRIES = 1_000_000;
/** Subgraphs within subgraphs. */
export const MAX_DEPTH = 32;
export const MAX_RANK = 8;
/** The characters of an Einsum's equation. Real ones have a few dozen. */
export const MAX_EQUATION = 1024;
/** The most elements that are read back from the device at a time, which only sizes and settings are. */
export const MAX_SETTING = 1024;

/** The limits that a caller may change. */
export interface Limits {
  /** The most elements in a tensor that a node computes. Default 2 ** 28. */
  readonly maxElements: number;
  /** The most iterations in one run, of all loops together. Default 10,000. */
  readonly maxIterations: number;
}

export const DEFAULT_LIMITS: Limits = { maxElements: 2 ** 28, maxIterations: 10_000 };

export function refuseSize(message: string): never {
  throw new OpError('TOO_LARGE', message);
}
