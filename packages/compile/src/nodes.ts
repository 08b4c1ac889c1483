/** Recognises and makes the nodes of `copy@1`, `map@1` and `reduce@1`. */

import { elementCount } from '@visionops/core/operator';
import type { CopyParams, Domain, MapParams } from '@visionops/core/primitives';
import { assemble, COPY, type Expression, isCompound, MAP, REDUCE } from '@visionops/core/recording';
import type { Node, View } from './graph.js';
import { boxOf, sameNumbers, sameView } from './views.js';

export type Formula = Expression<View>;

/** The elements that a formula is computed for, and the type that it is computed in. */
export interface Space extends Omit<MapParams, 'program'> {
  readonly domain: Domain;
}

export type Piece = CopyParams['pieces'][number] & { readonly from: View };

export function isCopy(node: Node | undefined): node is Node<CopyParams> {
  return node?.kernel.id === COPY.id;
}

/** Whether a node computes a formula, with reductions or without. The passes leave one that reduces no axis alone. */
export function isMap(node: Node | undefined): node is Node<MapParams> {
  return (
    node?.kernel.id === MAP.id ||
    (node?.kernel.id === REDUCE.id && (node.params as MapParams).axes.length > 0)
  );
}

export function piecesOf({ params, inputs }: Node<CopyParams>): Piece[] {
  return params.pieces.map((placement, i) => ({ ...placement, from: inputs[i] }));
}

/** Where a piece lies in a copy's result. */
export function placeOf({ start, step, from }: Piece, y: View): View {
  return boxOf(y, start, from.shape, step);
}

/** Whether pieces leave none of a view's elements to the fill. */
export function fillUp(pieces: readonly Piece[], { shape }: View): boolean {
  return pieces.reduce((count, { from }) => count + elementCount(from.shape), 0) === elementCount(shape);
}

export function copyOfPieces(
  pieces: readonly Piece[],
  fill: number,
  y: View,
  origins: Node['origins'],
): Node {
  const params: CopyParams = { pieces: pieces.map(({ start, step }) => ({ start, step })), fill };
  const inputs = Object.fromEntries(pieces.map(({ from }, i) => [i, from]));
  return { kernel: COPY, params, inputs, outputs: { y }, origins };
}

export function copyNode(from: View, y: View, origins: Node['origins'] = []): Node {
  return copyOfPieces([{ from, start: y.shape.map(() => 0), step: y.shape.map(() => 1) }], 0, y, origins);
}

/** What a node copies, if that is all that it does. */
export function copiedBy(node: Node): View | undefined {
  if (!isCopy(node) || node.params.pieces.length !== 1) return undefined;
  return sameNumbers(node.inputs[0].shape, node.outputs.y.shape) ? node.inputs[0] : undefined;
}

export function spaceOf({ params: { shape, axes, program } }: Node<MapParams>): Space {
  return { shape, axes, domain: program.domain };
}

/** A node's program as a formula over `operands`. What the program computes once is one part. */
export function formulaOf({ params }: Node<MapParams>, operands: readonly Formula[]): Formula {
  const parts: unknown[] = [];
  for (const { op, args, value } of params.program.code) {
    if (op === 'operand') parts.push(operands[value]);
    else if (op === 'constant') parts.push(value);
    else parts.push(op === 'coordinate' ? [op, value] : [op, ...args.map((position) => parts[position])]);
  }
  return parts.at(-1) as Formula;
}

/** `formula` with each outermost part that `replace` has an answer for replaced. What it shared stays shared. */
export function rewrite(
  formula: Formula,
  replace: (part: Exclude<Formula, number>) => Formula | undefined,
): Formula {
  const made = new Map<Formula, Formula>();
  const visit = (part: Formula): Formula => {
    if (typeof part === 'number') return part;
    let result = made.get(part) ?? replace(part);
    if (result === undefined && isCompound(part) && part[0] !== 'coordinate')
      result = [part[0], ...(part.slice(1) as Formula[]).map(visit)] as unknown as Formula;
    made.set(part, result ?? part);
    return result ?? part;
  };
  return visit(formula);
}

export function isLeaf(part: Formula): part is View {
  return typeof part === 'object' && !isCompound(part);
}

/** Every leaf has the space's shape. Equal ones become one operand. */
export function mapNode(
  formula: Formula,
  { shape, axes, domain }: Space,
  y: View,
  origins: Node['origins'],
): Node {
  const operands: View[] = [];
  const shared = rewrite(formula, (part) => {
    if (!isLeaf(part)) return undefined;
    const known = operands.find((operand) => sameView(operand, part));
    if (!known) operands.push(part);
    return known ?? part;
  });
  const params: MapParams = { program: assemble(shared, operands, domain), shape, axes };
  const inputs = Object.fromEntries(operands.entries());
  return { kernel: axes.length > 0 ? REDUCE : MAP, params, inputs, outputs: { y }, origins };
}
