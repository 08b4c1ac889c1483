/** What the definitions of this package share. */
import { optional, type Parser, refuseOption } from '@visionops/core/operator';
import { axisOption, type LoweredOperator, type View } from '@visionops/core/primitives';

export type Views<Name extends string> = Record<Name, View>;

/** An operator from the tensors `Name` to y. */
export type Definition<Name extends string, Options> = LoweredOperator<Views<Name>, { y: View }, Options>;

/** The parser of an axis that is 0 by default. */
export const firstAxis: Parser<number> = /* @__PURE__ */ optional(axisOption, 0);

export function arrayOf<T>(parse: Parser<T>): Parser<readonly T[]> {
  return (value, name) =>
    Array.isArray(value)
      ? Array.from(value, (item, i) => parse(item, `${name}[${i}]`))
      : refuseOption(name, 'an array', value);
}

/** A number stays one, so that it can stand for any count of them. */
export function oneOrEach(parse: Parser<number>): Parser<number | readonly number[]> {
  return (value, name) => (Array.isArray(value) ? arrayOf(parse)(value, name) : parse(value, name));
}
