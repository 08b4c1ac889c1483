import { OpError, type Tensor } from '@visionops/core';
import { asCaller } from '@visionops/core/operator';
import { nearestName } from '@visionops/core/recording';
import { checkTensor, classOf, quote, refuseArgument } from './arguments.js';

/** "did you mean ...?", if one of the `known` names is close to `name`. */
export function suggestion(name: string, known: readonly string[]): string | undefined {
  // Wrappers such as DataParallel prefix every name.
  const nearest = known.find((other) => other.endsWith(`.${name}`)) ?? nearestName(name, known);
  return nearest && `did you mean ${quote(nearest)}?`;
}

/**
 * `tensors[name]`, or an error that suggests the nearest name. Indexing with a misspelt name gives `undefined`, which
 * an operator takes for no bias.
 */
export function tensorNamed<T extends Tensor>(tensors: Readonly<Record<string, T>>, name: string): T {
  return asCaller('tensorNamed', () => {
    if (classOf(tensors) !== 'Object') refuseArgument('tensors', 'an object of tensors by name', tensors);
    if (typeof name !== 'string') refuseArgument('name', 'a string', name);
    if (!Object.hasOwn(tensors, name)) {
      const known = Object.keys(tensors);
      const hint = suggestion(name, known) ?? `none of the ${known.length} names is like it`;
      throw new OpError('INVALID_ARGUMENT', `there is no tensor ${quote(name)}; ${hint}`);
    }
    checkTensor(quote(name), tensors[name]);
    return tensors[name];
  });
}
