/** Checks on nested tensors. */
import { type Device, OpError, type Tensor } from '@visionops/core';
import { expectDType, expectShape } from '@visionops/core/operator';
import {
  expectTensor,
  flattenTree,
  identityOf,
  isBranch,
  isRecording,
  joinPath,
  nearestName,
  refuse,
} from '@visionops/core/recording';

/** Tensors under the names that `Tree` has, or objects and arrays of them. */
export type Nested<Tree, Leaf = Tensor> = {
  readonly [Name in keyof Tree]: Leaf | (object & Nested<Tree[Name], Leaf>);
};

export function leavesOf(name: string, tree: unknown): Map<string, unknown> {
  return isBranch(tree)
    ? flattenTree(name, tree)
    : refuse('INVALID_ARGUMENT', name, 'an object or array of tensors', tree);
}

/** The tensors of a tree by their paths. */
export function tensorsOf(name: string, tree: unknown): Map<string, Tensor> {
  const tensors = leavesOf(name, tree);
  for (const [path, tensor] of tensors) expectTensor(joinPath(name, path), tensor);
  return tensors as Map<string, Tensor>;
}

/**
 * Each of `targets`, which will be written to in turn, with its source: the leaf of `sources` that has its path, device,
 * dtype and shape. `name` stands for the sources in errors.
 */
export function matched(
  name: string,
  sources: ReadonlyMap<string, unknown>,
  targets: ReadonlyMap<string, Tensor>,
): { path: string; target: Tensor; source: Tensor }[] {
  const written = new Map(Array.from(targets, ([path, target]) => [identityOf(target), path]));
  return Array.from(targets, ([path, target]) => {
    const label = joinPath(name, path);
    const source = sources.get(path);
    if (source === undefined) {
      const spare = [...sources.keys()].filter((other) => !targets.has(other));
      const nearest = nearestName(path, spare);
      throw new OpError(
        'INVALID_ARGUMENT',
        `${label} is missing${nearest ? `, but there is ${nearest}` : ''}`,
      );
    }
    expectTensor(label, source, target.device);
    expectDType(label, source, [target.dtype]);
    expectShape(label, source, target.shape);
    const twin = written.get(identityOf(source));
    if (twin !== undefined && identityOf(source) !== identityOf(target))
      throw new OpError('ALIASED', `${label} shares storage with ${twin}, which this call writes to`);
    return { path, target, source };
  });
}

export function refuseRecording(device: Device): void {
  if (!isRecording(device)) return;
  throw new OpError(
    'INVALID_ARGUMENT',
    'it writes to tensors, so it cannot run inside the fn of vjp or compile',
  );
}
