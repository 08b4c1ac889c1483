import { classOf, type ErrorCode, OpError, refuse } from '../values/errors.js';
import { MAX_SIZE } from '../values/shape.js';

/** One number for both axes, or `[height, width]`. */
export type Pair = number | readonly [height: number, width: number];

/** Two numbers in a variable, which TypeScript types as `number[]`. Their count is checked at run time. */
export type TwoNumbers = readonly number[] & { readonly 2?: never };

/** What an option that is a `Pair` takes. */
export type PairOption = Pair | TwoNumbers;

/** An option string in the spellings that the types offer. At run time any letter case matches. */
export type AnyCase<Word extends string> = Word | Lowercase<Word> | Uppercase<Word>;

/** Checks one option's value, which is `undefined` when absent, and returns it in one canonical form. */
export type Parser<T> = (value: unknown, name: string) => T;

/** A parser per option. */
export type OptionSchema<Settings> = { readonly [Name in keyof Settings]: Parser<Settings[Name]> };

/** Throws `INVALID_OPTION`: "`name` must be `expected`, got `value`". */
export function refuseOption(name: string, expected: string, value: unknown): never {
  return refuse('INVALID_OPTION', name, expected, value);
}

/** Lets an option be absent, and then gives `fallback`. */
export function optional<T, Fallback = undefined>(
  parse: Parser<T>,
  fallback?: Fallback,
): Parser<T | NoInfer<Fallback>> {
  return (value, name) => (value === undefined ? (fallback as Fallback) : parse(value, name));
}

/** An integer in `[min, max]`. */
export function integer(min: number, max: number = MAX_SIZE): Parser<number> {
  return (value, name) =>
    typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max
      ? value + 0
      : refuseOption(name, `an integer from ${min} to ${max}`, value);
}

/** A finite number in `[min, max]`. */
export function finite(min: number, max: number = Number.MAX_VALUE): Parser<number> {
  const expected =
    max < Number.MAX_VALUE ? `a number from ${min} to ${max}` : `a finite number, ${min} or more`;
  return (value, name) =>
    typeof value === 'number' && value >= min && value <= max ? value : refuseOption(name, expected, value);
}

/** Any finite number. */
export const real: Parser<number> = (value, name) =>
  Number.isFinite(value) ? (value as number) : refuseOption(name, 'a finite number', value);

/** Any number, the infinities and NaN included. */
export const scalar: Parser<number> = (value, name) =>
  typeof value === 'number' ? value : refuseOption(name, 'a number', value);

/** `true` or `false`. */
export const flag: Parser<boolean> = (value, name) =>
  typeof value === 'boolean' ? value : refuseOption(name, 'true or false', value);

/** One of `words`, in any letter case. */
export function oneOf<const Word extends string>(...words: Word[]): Parser<Word> {
  const spellings = new Map(words.map((word) => [word.toLowerCase(), word]));
  return (value, name) =>
    (typeof value === 'string' && spellings.get(value.toLowerCase())) ||
    refuseOption(name, words.map((word) => `'${word}'`).join(' or '), value);
}

/** A `Pair`, as `[height, width]`. */
export function pair(parse: Parser<number>): Parser<readonly [number, number]> {
  return (value, name) => {
    if (Array.isArray(value) && value.length === 2) return [parse(value[0], name), parse(value[1], name)];
    if (typeof value !== 'number') return refuseOption(name, 'a number or [height, width]', value);
    const both = parse(value, name);
    return [both, both];
  };
}

/** The edit distance is quadratic, and no name that a person types is longer. */
const LONGEST_COMPARED = 128;

function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, j) => j);
  for (let i = 0; i < from.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < to.length; j++) {
      next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + (from[i] === to[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[to.length];
}

/** The name that a misspelt one was probably meant to be, if any is close. */
export function nearestName(name: string, known: readonly string[]): string | undefined {
  const clip = (text: string): string => text.slice(0, LONGEST_COMPARED).toLowerCase();
  const distances = known.map((other) => editDistance(clip(name), clip(other)));
  const least = distances.reduce((a, b) => Math.min(a, b), LONGEST_COMPARED);
  const nearest = known[distances.indexOf(least)];
  return nearest && least <= Math.max(clip(name).length, clip(nearest).length) / 2 ? nearest : undefined;
}

function refuseKey(code: ErrorCode, kind: string, key: string, known: readonly string[]): never {
  const shown = key.slice(0, 40);
  const nearest = nearestName(shown, known);
  const hint = nearest ? `did you mean '${nearest}'?` : `expected one of ${known.join(', ')}`;
  throw new OpError(code, `unknown ${kind} '${shown}'; ${hint}`);
}

/** Refuses anything but an object whose keys are all `known`. A key set to `undefined` is absent. */
export function checkKeys(
  code: ErrorCode,
  kind: string,
  value: unknown,
  known: readonly string[],
): asserts value is Record<string, unknown> {
  if (classOf(value) !== 'Object') refuse(code, `${kind}s`, 'an object', value);
  const entries = value as Record<string, unknown>;
  for (const key in entries) {
    if (entries[key] !== undefined && !known.includes(key)) refuseKey(code, kind, key, known);
  }
}

/** Parses an options object, and refuses any key that is neither in `schema` nor in `otherKeys`. */
export function parseOptions<Settings>(
  schema: OptionSchema<Settings>,
  options: unknown = {},
  otherKeys: readonly string[] = [],
): Settings {
  checkKeys('INVALID_OPTION', 'option', options, Object.keys(schema).concat(otherKeys));
  const settings = {} as Settings;
  for (const name in schema) settings[name] = schema[name](options[name], name);
  return settings;
}
