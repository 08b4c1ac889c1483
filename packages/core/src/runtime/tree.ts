/** Objects and arrays of tensors, to any depth. A leaf's path joins its keys with dots, as PyTorch's names do. */
import { classOf, OpError } from '../values/errors.js';

/** No network nests this deep, and a cycle soon does. */
const MAX_DEPTH = 64;

export function isBranch(value: unknown): value is Readonly<Record<string, unknown>> {
  return Array.isArray(value) || classOf(value) === 'Object';
}

/** A root's path is empty. */
export function joinPath(parent: string, path: string): string {
  return parent && path ? `${parent}.${path}` : parent + path;
}

/** An object of `entries`, or an array if `like` is one. */
export function branchOf(like: object, entries: readonly (readonly [string, unknown])[]): object {
  const members = Object.fromEntries(entries);
  return Array.isArray(like) ? Object.assign([], members) : members;
}

/** A copy of `tree` with each leaf replaced. `name` stands for the tree in errors. */
export function mapTree(
  name: string,
  tree: unknown,
  replace: (leaf: never, path: string) => unknown,
): unknown {
  const paths = new Set<string>();
  const visit = (node: unknown, path: string, depth: number): unknown => {
    if (depth > MAX_DEPTH)
      throw new OpError('INVALID_ARGUMENT', `${name} holds itself, or nests more than ${MAX_DEPTH} deep`);
    if (isBranch(node)) {
      const members = Object.entries(node);
      return branchOf(
        node,
        members.map(([key, member]) => [key, visit(member, joinPath(path, key), depth + 1)]),
      );
    }
    if (paths.has(path)) throw new OpError('INVALID_ARGUMENT', `${name} has two members named ${path}`);
    paths.add(path);
    return replace(node as never, path);
  };
  return visit(tree, '', 0);
}

/** The leaves by their paths. */
export function flattenTree(name: string, tree: unknown): Map<string, unknown> {
  const leaves = new Map<string, unknown>();
  mapTree(name, tree, (leaf, path) => leaves.set(path, leaf));
  return leaves;
}
