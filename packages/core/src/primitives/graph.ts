/** What lowering an operator builds: kernel calls that have not run, joined by views of their results. */
import type { CallSpecs, OperandSpec } from '../contract/backend.js';
import type { KernelDefinition, Values } from '../operator/definition.js';
import { OpError } from '../values/errors.js';
import { elementCount, formatShape, type Shape, type TensorSpec } from '../values/shape.js';

/** The most axes that a primitive's operand has: those of two tensors of rank 8, interleaved. */
const MAX_RANK = 16;

/** A dense buffer: an input of the operator, or a result of a node. */
export interface Source extends TensorSpec {
  readonly name: string;
  readonly node?: Node;
}

/** How one view was made of another. A gradient goes back the same way. */
export type Derivation = { readonly of: View } & (
  | { readonly kind: 'reshape' | 'broadcast' }
  | { readonly kind: 'permute'; readonly axes: readonly number[] }
  | { readonly kind: 'slice'; readonly start: readonly number[]; readonly step: readonly number[] }
);

/** A tensor inside `lower`. It has a shape and a dtype, and no values yet. Its other fields are core's. */
export interface View extends Required<OperandSpec> {
  readonly source: Source;
  readonly derivation?: Derivation;
}

/** A kernel that nodes call. `Settings` are cheap to make, and hold for unknown sizes; `Params` need not. */
export interface Primitive<Settings = unknown, Params = unknown> extends KernelDefinition {
  paramsOf(settings: Settings): Params;
  reference(
    params: Params,
    inputs: Readonly<Record<string, Values>>,
    outputs: Readonly<Record<string, Values>>,
    specs: CallSpecs,
  ): void;
  /** Whether it is an operator's kernel, which takes whole dense tensors. */
  readonly dense?: boolean;
  /** Whether it is a backward operator's, which computes only the results that are asked of it. */
  readonly selective?: boolean;
}

export interface Node<Settings = unknown> {
  readonly primitive: Primitive;
  readonly settings: Settings;
  readonly inputs: Readonly<Record<string, View>>;
  readonly outputs: Readonly<Record<string, View>>;
}

export function denseStrides(shape: Shape): number[] {
  return shape.map((_, axis) => elementCount(shape.slice(axis + 1)));
}

/** The view of a whole source. */
export function viewOf(source: Source): View {
  const { shape, dtype } = source;
  return { shape, dtype, strides: denseStrides(shape), offset: 0, source };
}

/** Whether a view's elements follow each other in memory. */
export function isContiguous({ shape, strides }: View): boolean {
  const dense = denseStrides(shape);
  return shape.includes(0) || shape.every((size, axis) => size === 1 || strides[axis] === dense[axis]);
}

/** Whether a view is its source, but for the shape. */
export function isWhole(view: View): boolean {
  return isContiguous(view) && elementCount(view.shape) === elementCount(view.source.shape);
}

/** Adds a node, and gives its results. */
export function emit<Settings, Name extends string>(
  primitive: Primitive<Settings>,
  settings: Settings,
  inputs: Readonly<Record<string, View>> | readonly View[],
  results: Readonly<Record<Name, TensorSpec>>,
): Record<Name, View> {
  for (const { shape } of [...Object.values(inputs), ...Object.values<TensorSpec>(results)]) {
    if (shape.length <= MAX_RANK) continue;
    throw new OpError('TOO_LARGE', `${formatShape(shape)} has more than ${MAX_RANK} dimensions`);
  }
  const outputs: Record<string, View> = {};
  const node = { primitive, settings, inputs: { ...inputs }, outputs } as Node;
  for (const [name, { shape, dtype }] of Object.entries<TensorSpec>(results))
    outputs[name] = viewOf({ name, node, shape, dtype });
  return outputs;
}

/** The nodes that `views` depend on, each after those that it reads. */
export function nodesBehind(views: readonly View[]): Node[] {
  const nodes = new Set<Node>();
  const visit = ({ source: { node } }: View): void => {
    if (!node || nodes.has(node)) return;
    Object.values(node.inputs).forEach(visit);
    nodes.add(node);
  };
  views.forEach(visit);
  return [...nodes];
}
