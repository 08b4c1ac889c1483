/** The adjoints of the views. */
import type { Shape } from '../../values/shape.js';
import { indices } from '../axes.js';
import { copy, type Piece } from '../copy.js';
import type { Derivation, View } from '../graph.js';
import { type Formula, type MapOptions, type MapSettings, map, reduce } from '../map.js';
import { reshape } from '../reshape.js';
import { permute, reversed } from '../views.js';

/** The adjoint of a broadcast from `shape` to `options.shape`. */
export function sumTo(shape: Shape, each: Formula, options: MapOptions & { readonly shape: Shape }): View {
  const added = options.shape.length - shape.length;
  const axes = indices(options.shape.length).filter(
    (axis) => options.shape[axis] !== (shape[axis - added] ?? 1),
  );
  return reshape(axes.length > 0 ? reduce(['sum', each], axes, options) : asView(each, options), shape);
}

/** A formula that is just a view of the right shape and dtype needs no pass. */
function asView(formula: Formula, options: MapOptions): View {
  const { shape, dtype } = formula as View;
  return dtype === options.dtype && `${shape}` === `${options.shape}`
    ? (formula as View)
    : map(formula, options);
}

/** The formula of a map that made a whole view, so that a sum need not store it first. */
function formulaOf(view: View): Formula {
  const { node } = view.source;
  return node?.primitive.id === 'map@1' && !view.derivation
    ? (node.settings as MapSettings).expression
    : view;
}

/** From the gradient of a view, that of the one it was made of; for a slice, the piece of it. */
export function undo(derivation: Derivation, dy: View): View | Required<Piece> {
  const { shape } = derivation.of;
  switch (derivation.kind) {
    case 'reshape':
      return reshape(dy, shape);
    case 'broadcast':
      return sumTo(shape, formulaOf(dy), { shape: dy.shape, dtype: dy.dtype });
    case 'permute':
      return permute(
        dy,
        indices(shape.length).map((axis) => derivation.axes.indexOf(axis)),
      );
    case 'slice': {
      const { start, step } = derivation;
      return {
        from: step.reduce((view, distance, axis) => (distance < 0 ? reversed(view, axis) : view), dy),
        start: start.map((first, axis) => first + Math.min(0, (dy.shape[axis] - 1) * step[axis])),
        step: step.map(Math.abs),
      };
    }
  }
}

function areApart(a: Required<Piece>, b: Required<Piece>): boolean {
  const end = ({ from, start, step }: Required<Piece>, axis: number): number =>
    start[axis] + (from.shape[axis] - 1) * step[axis];
  return a.start.some((first, axis) => end(a, axis) < b.start[axis] || end(b, axis) < first);
}

/** Gradients of slices, each among zeros. Those that lie apart, as the parts of a split do, share one tensor. */
export function amongZeros(shape: Shape, pieces: readonly Required<Piece>[]): View[] {
  const layers: Required<Piece>[][] = [];
  for (const piece of pieces) {
    const layer = layers.find((placed) => placed.every((other) => areApart(piece, other)));
    if (layer) layer.push(piece);
    else layers.push([piece]);
  }
  return layers.map((layer) => copy({ shape, dtype: layer[0].from.dtype }, layer));
}
