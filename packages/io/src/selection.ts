/** Choosing among the named tensors of a file. */
import type { DType } from '@visionops/core';
import { type OptionSchema, optional, type Parser, refuseOption } from '@visionops/core/operator';
import { quote } from './arguments.js';
import { type LoadOptions, type LoadSettings, loadSchema } from './elements.js';
import { refuseFile } from './file.js';
import { suggestion } from './names.js';

type Selection<Name extends string = string> = readonly Name[] | ((name: string) => boolean);

/** The options of `loadSafetensors`, which `loadShardedSafetensors` and `loadNpz` take too. */
export interface LoadSafetensorsOptions<D extends DType = DType, Name extends string = string>
  extends LoadOptions<D> {
  /** The tensors to load: their names, each of which the file must have, or a test of a name. Default all. */
  readonly only?: Selection<Name> | undefined;
}

const parseSelection: Parser<Selection> = (value, name) =>
  typeof value === 'function' || (Array.isArray(value) && value.every((item) => typeof item === 'string'))
    ? (value as Selection)
    : refuseOption(name, 'an array of names, or a function of a name', value);

export const selectionSchema: OptionSchema<LoadSettings & { only: Selection | undefined }> = {
  ...loadSchema,
  only: optional(parseSelection),
};

/** With no prototype, so that `__proto__` and `constructor` are names like any other. */
export function recordOf<T>(entries: readonly (readonly [string, T])[]): Record<string, T> {
  return Object.setPrototypeOf(Object.fromEntries(entries), null);
}

/** The entries that `only` asks for. `advice` is for a missing name that is like no other. */
export function select<Entry extends { readonly name: string }>(
  entries: readonly Entry[],
  only: Selection | undefined,
  advice: string,
): readonly Entry[] {
  if (!only) return entries;
  if (typeof only === 'function') return entries.filter(({ name }) => only(name));
  const byName = new Map(entries.map((entry) => [entry.name, entry]));
  return Array.from(new Set(only), (name) => {
    const entry = byName.get(name);
    if (entry) return entry;
    const hint = suggestion(name, [...byName.keys()]) ?? advice;
    return refuseFile(`the file has no tensor ${quote(name)}; ${hint}`);
  });
}
