/** Which of the traced function's calls a step or an error comes from. */
import { asCaller } from '@visionops/core/operator';
import { refuse } from '@visionops/core/recording';
import type { Origin } from './types.js';

let current: string | undefined;

/** Runs the synchronous `body`. Its calls carry `label` in a profile, and their errors start with it. */
export function withLabel<T>(label: string, body: () => T): T {
  if (typeof label !== 'string') refuse('INVALID_ARGUMENT', 'withLabel: label', 'a string', label);
  if (typeof body !== 'function') refuse('INVALID_ARGUMENT', 'withLabel: body', 'a function', body);
  const outer = current;
  current = label;
  try {
    return asCaller(label, body);
  } finally {
    current = outer;
  }
}

/** The origin of a call that is being made now. */
export function originOf(operator: string): Origin {
  return { operator, label: current };
}

/** Runs `body`, whose errors start as those of the first of these calls would. */
export function blaming<T>([origin]: readonly Origin[], body: () => T): T {
  const names = [origin?.label, origin?.operator ?? 'compile'].filter((name) => name !== undefined);
  return asCaller(names.join(': '), body);
}
