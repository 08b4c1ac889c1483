/** Between an operator and a kernel, every tensor has a name of its own: those of a list `xs` are `xs.0`, `xs.1`... */
import { refuse } from '../values/errors.js';
import type { AnyOperator } from './definition.js';

/** The name of the list that a tensor belongs to, or else its own. */
export function listOf(name: string): string {
  return name.includes('.') ? name.replace(/\.\d+$/, '') : name;
}

export function flattenLists<T>(grouped: Readonly<Record<string, T | readonly T[]>>): Record<string, T> {
  const flat: Record<string, T> = {};
  for (const [name, value] of Object.entries(grouped)) {
    if (!Array.isArray(value)) flat[name] = value as T;
    else for (const i in value) flat[`${name}.${i}`] = value[i];
  }
  return flat;
}

/** The reverse of `flattenLists`. The type is the caller's to know. */
export function groupLists<Grouped>(flat: Readonly<Record<string, unknown>>): Grouped {
  const grouped: Record<string, unknown> = {};
  for (const name in flat) {
    const list = listOf(name);
    if (list === name) {
      grouped[name] = flat[name];
      continue;
    }
    grouped[list] ??= [];
    (grouped[list] as unknown[])[Number(name.slice(list.length + 1))] = flat[name];
  }
  return grouped as Grouped;
}

/** Checks what a call gives for one of its inputs, and adds it to `tensors`, or to `numbers`. */
export function takeInput<T>(
  { inputs }: AnyOperator,
  name: string,
  value: unknown,
  check: (name: string, value: unknown) => T,
  tensors: Record<string, T>,
  numbers: Record<string, unknown>,
): void {
  const role = inputs[name];
  if (role === 'list') {
    if (!Array.isArray(value) || value.length === 0)
      refuse('INVALID_ARGUMENT', name, 'a list of tensors', value);
    for (const [i, item] of value.entries()) tensors[`${name}.${i}`] = check(`${name}[${i}]`, item);
  } else if (role === 'operand' && typeof value === 'number') numbers[name] = value;
  else if (value !== undefined || role === 'required' || role === 'operand')
    tensors[name] = check(name, value);
}
