/** Checks on nested tensors. */
import { type Device, OpError, type Tensor } from '@visionops/core';
import { expectDType, expectShape } from '@visionops/core/operator';
import {
  expectTensor,
  flattenTree,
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

/** Each of `tensors` with its counterpart in `given`, which has its path, device, dtype and shape. */
export function matched(
  name: string,
  given: ReadonlyMap<string, unknown>,
  tensors: ReadonlyMap<string, Tensor>,
): { path: string; own: Tensor; other: Tensor }[] {
  return Array.from(tensors, ([path, own]) => {
    const label = joinPath(name, path);
    const other = given.get(path);
    if (other === undefined) {
      const nearest = nearestName(
        path,
        [...given.keys()].filter((spare) => !tensors.has(spare)),
      );
      throw new OpError(
        'INVALID_ARGUMENT',
        `${label} is missing${nearest ? `, but there is ${nearest}` : ''}`,
      );
    }
    expectTensor(path, own);
    expectTensor(label, other, own.device);
    expectDType(label, other, [own.dtype]);
    expectShape(label, other, own.shape);
    return { path, own, other };
  });
}

export function refuseRecording(device: Device): void {
  if (!isRecording(device)) return;
  throw new OpError(
    'INVALID_ARGUMENT',
    'it writes to tensors, so it cannot run inside the fn of vjp or compile',
  );
}
