import type { DType, Tensor } from '@visionops/core';
import {
  call,
  integer,
  oneOf,
  optional,
  type Parser,
  refuseOption,
  refuseShape,
  scalar,
} from '@visionops/core/operator';
import {
  axesIn,
  axesOption,
  broadcastTo,
  copy,
  type Formula,
  gather,
  indices,
  lowered,
  map,
  narrow,
  type View,
} from '@visionops/core/primitives';
import { expectHeldBy, MAX_SIZE } from '@visionops/core/recording';
import { arrayOf, type Definition, type Views } from './definition.js';
import type { PadMode, PadOptions } from './options.js';

/** The modes that take their padding from x. */
type EdgeMode = Exclude<PadMode, 'constant'>;

/** What is added to one axis, after cropping. */
interface Margins {
  readonly axis: number;
  readonly before: number;
  readonly after: number;
}

/** Each axis triples the pieces of a copy. */
const MOST_AXES_IN_ONE_COPY = 3;

/** What goes before x and after it, for margins that are shorter than the axis. */
function marginsOf(x: View, { axis, before, after }: Margins, mode: EdgeMode): View[] {
  const last = x.shape[axis] - 1;
  if (mode === 'reflect') return [narrow(x, axis, before, before, -1), narrow(x, axis, last - 1, after, -1)];
  if (mode === 'circular') return [narrow(x, axis, last + 1 - before, before), narrow(x, axis, 0, after)];
  const repeated = (edge: number, size: number): View =>
    broadcastTo(narrow(x, axis, edge, 1), x.shape.with(axis, size));
  return [repeated(0, before), repeated(last, after)];
}

function padByCopy(x: View, all: readonly Margins[], mode: EdgeMode): View {
  let { shape } = x;
  let pieces = [{ from: x, start: shape.map(() => 0) }];
  for (const margins of all) {
    const { axis, before, after } = margins;
    const starts = [before, 0, before + shape[axis]];
    pieces = pieces.flatMap(({ from, start }) =>
      [from, ...marginsOf(from, margins, mode)].map((part, i) => ({
        from: part,
        start: start.with(axis, starts[i]),
      })),
    );
    shape = shape.with(axis, before + shape[axis] + after);
  }
  return all.length > 0 ? copy({ shape, dtype: x.dtype }, pieces) : x;
}

/** For margins of any length. */
function padByGather(x: View, { axis, before, after }: Margins, mode: EdgeMode): View {
  const length = x.shape[axis];
  const place: Formula = ['sub', ['coordinate', axis], before];
  const period = 2 * (length - 1);
  const phase: Formula = ['rem', ['abs', place], period];
  const sources: Record<EdgeMode, Formula> = {
    reflect: ['min', phase, ['sub', period, phase]],
    replicate: ['min', ['max', place, 0], length - 1],
    // A negative remainder counts from the end.
    circular: ['rem', place, length],
  };
  const shape = x.shape.map(() => 1).with(axis, before + length + after);
  return gather(x, axis, map(Number.isNaN(length) ? 0 : sources[mode], { shape, dtype: 'int32' }));
}

function padFromEdges(x: View, all: readonly Margins[], mode: EdgeMode): View {
  const empty = all.find(({ axis }) => x.shape[axis] === 0);
  if (empty) refuseShape(`mode '${mode}' needs an element to pad with, but axis ${empty.axis} is empty`);
  const isShort = ({ axis, before, after }: Margins): boolean =>
    mode === 'replicate' || Math.max(before, after) < x.shape[axis];
  const copied = all.filter(isShort).slice(-MOST_AXES_IN_ONE_COPY);
  const gathered = all.filter((margins) => !copied.includes(margins));
  return padByCopy(
    gathered.reduce((y, margins) => padByGather(y, margins, mode), x),
    copied,
    mode,
  );
}

const parsePair: Parser<readonly number[]> = (value, name) =>
  Array.isArray(value) && value.length === 2
    ? arrayOf(integer(-MAX_SIZE))(value, name)
    : refuseOption(name, '[before, after]', value);

const padSchema = {
  padding: arrayOf(parsePair),
  axis: optional(axesOption),
  mode: optional(oneOf('constant', 'reflect', 'replicate', 'circular'), 'constant' as const),
  value: optional(scalar, 0),
};

/** The definition of `pad`, for `inferShape`. */
export const padOp: Definition<'x', PadOptions> = /* @__PURE__ */ lowered({
  name: 'pad',
  inputs: { x: 'required' },
  options: padSchema,
  lower({ x }: Views<'x'>, { padding, axis: given, mode, value }) {
    const rank = x.shape.length;
    const axes = given
      ? axesIn(rank, given, 'axis')
      : indices(rank).slice(Math.max(0, rank - padding.length));
    if (axes.length !== padding.length)
      refuseOption('padding', `a pair for each of ${axes.length} axes`, padding);
    const shape = [...x.shape];
    const margins: Margins[] = [];
    let cropped = x;
    for (const [i, axis] of axes.entries()) {
      const [before, after] = padding[i].map((pad) => Math.max(0, pad));
      const [skipped, dropped] = padding[i].map((pad) => Math.max(0, -pad));
      shape[axis] += padding[i][0] + padding[i][1];
      if (shape[axis] < 0)
        refuseShape(`padding crops more than the ${x.shape[axis]} elements of axis ${axis}`);
      cropped = narrow(cropped, axis, skipped, Math.max(0, x.shape[axis] - skipped - dropped));
      if (before + after > 0) margins.push({ axis, before, after });
    }
    if (mode !== 'constant') return { y: padFromEdges(cropped, margins, mode) };
    expectHeldBy('value', value, x.dtype);
    const start = indices(rank).map((i) => margins.find(({ axis }) => axis === i)?.before ?? 0);
    return { y: copy({ shape, dtype: x.dtype }, [{ from: cropped, start }], value) };
  },
});

/** x with elements added before and after some axes, or cropped from them. Cropping comes first. */
export function pad<D extends DType>(x: Tensor<D>, options: PadOptions): Tensor<D> {
  return call(padOp, { x }, options).y as Tensor<D>;
}
