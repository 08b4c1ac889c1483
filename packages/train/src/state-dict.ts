/** Between nested tensors and the flat names of a file. */
import { OpError, type Tensor } from '@visionops/core';
import { asCaller, flag, optional, parseOptions } from '@visionops/core/operator';
import { identityOf, overwrite } from '@visionops/core/recording';
import { leavesOf, matched, type Nested, refuseRecording, tensorsOf } from './tensors.js';

/** The tensors of nested objects and arrays, under names such as `layers.0.weight`. They are not copies. */
export function stateDict<Tree extends object & Nested<Tree>>(tree: Tree): Record<string, Tensor> {
  return asCaller('stateDict', () => Object.fromEntries(tensorsOf('tree', tree)));
}

/**
 * Copies each tensor of `state` into that of `tree` with the same name, on the device. Either may be nested or flat.
 * Unless `strict` is false, both must have the same names. A refused call writes nothing.
 */
export function loadStateDict<Tree extends object & Nested<Tree>, State extends object & Nested<State>>(
  tree: Tree,
  state: State,
  options?: { readonly strict?: boolean | undefined },
): void {
  asCaller('loadStateDict', () => {
    const { strict } = parseOptions({ strict: optional(flag, true) }, options);
    const [targets, given] = [tensorsOf('tree', tree), leavesOf('state', state)];
    const shared = [...targets].filter(([path]) => given.has(path));
    // With no name in common, a prefix is the likely mistake, and it shows in the error for the first.
    const pairs = matched('state', given, strict || shared.length === 0 ? targets : new Map(shared));
    const extra = [...given.keys()].find((path) => !targets.has(path));
    if (strict && extra !== undefined)
      throw new OpError(
        'INVALID_ARGUMENT',
        `state.${extra} has no tensor to go into; { strict: false } skips it`,
      );

    const copies = pairs.filter(({ target, source }) => identityOf(target) !== identityOf(source));
    for (const { target } of copies) refuseRecording(target.device);
    for (const { target, source } of copies) overwrite(target, source);
  });
}
