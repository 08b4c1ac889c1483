/** `copy@1`: a map of each piece, or a tiled transpose where the two sides run along different axes. */
import type { CallSpecs, Kernel, OutputSpec, Runner } from '@visionops/core/plugin';
import type { CopyParams } from '@visionops/core/primitives';
import { scalarFor, typeOf } from '../expression/scalars.js';
import { constant, operand } from '../expression/term.js';
import { allOf } from '../runtime/error-scope.js';
import type { ShaderRunner } from '../runtime/kernel.js';
import type { DeviceBuffer } from '../runtime/pool.js';
import { ELEMENT_WORK, SECTOR_LANES, TRANSPOSE_TILE } from '../tuning.js';
import { type Shader, THREADS, wgsl } from '../wgsl/shader.js';
import { elementReader, elementWriter } from './access.js';
import { primitive } from './kernel.js';
import { map } from './map.js';
import type { Passes } from './passes.js';
import { countOf, locator, type Named, type Nest, nestOf, type View } from './views.js';

/** A tile passes through workgroup memory, so that both the loads and the stores coalesce. x runs along `loop`. */
function transpose(x: View, y: View, { sizes, views }: Nest, loop: number): Shader {
  const tiles = sizes.map((size, i) => (i === 0 || i === loop ? Math.ceil(size / TRANSPOSE_TILE) : size));
  const uniforms = {
    size: [sizes[loop], sizes[0]],
    x_strides: [1, views.x.strides[0]],
    y_strides: [views.y.strides[loop], views.y.strides[0]],
  };
  const moves = (...axes: number[]): number[] => sizes.map((_, i) => (axes.includes(i) ? TRANSPOSE_TILE : 0));
  const corners = {
    x: { ...views.x, strides: views.x.strides.map((stride, i) => stride * (moves(0, loop)[i] || 1)) },
    y: { ...views.y, strides: views.y.strides.map((stride, i) => stride * (moves(0, loop)[i] || 1)) },
    along_x: { strides: moves(loop), offset: 0 },
    along_y: { strides: moves(0), offset: 0 },
  };
  const source = wgsl`${{ uniforms }}${elementReader(x)}${elementWriter(y)}
    ${locator('corner_of', { sizes: tiles, views: corners })}
    const SIDE = ${TRANSPOSE_TILE}u;
    // The spare column puts a column's elements in different banks.
    var<workgroup> tile: array<array<${typeOf(scalarFor(x.dtype))}, SIDE + 1>, SIDE>;

    fn run(workgroup: u32, thread: u32) {
      let corner = corner_of(workgroup);
      let left = u.size - vec2(corner.along_x, corner.along_y);
      for (var i = thread; i < SIDE * SIDE; i += ${THREADS}) {
        let at = vec2(i % SIDE, i / SIDE);
        if (all(at < left)) { tile[at.y][at.x] = ${x.name}_at(corner.x + dot(at, u.x_strides)); }
      }
      workgroupBarrier();
      for (var i = thread; i < SIDE * SIDE; i += ${THREADS}) {
        let at = vec2(i / SIDE, i % SIDE);
        if (all(at < left)) { ${y.name}_set(corner.y + dot(at, u.y_strides), tile[at.y][at.x]); }
      }
    }`;
  return { source, workgroups: countOf(tiles), workPerGroup: 2 * ELEMENT_WORK * TRANSPOSE_TILE ** 2 };
}

/** x and y have one shape and one dtype. */
export function copyView(passes: Passes, x: View, y: View): void {
  const nest = nestOf(y.shape, { x, y }, y);
  const loop = nest.views.x.strides.indexOf(1);
  const isWide = loop > 0 && Math.min(nest.sizes[0], nest.sizes[loop]) >= SECTOR_LANES;
  if (isWide && nest.views.x.strides[0] !== 0) passes.add(transpose(x, y, nest, loop));
  else map(passes, operand(x), scalarFor(y.dtype), y);
}

/** Copies x to y, or with no x fills y. */
function copyPart(passes: Passes, { fill }: CopyParams, { x }: Named<View>, { y }: Named<View>): void {
  if (x) copyView(passes, x, y);
  else map(passes, constant(fill), scalarFor(y.dtype), y);
}

/** The fill if it shows anywhere, and then each piece with its box of y. */
function partialCalls(
  { pieces }: CopyParams,
  { inputs, outputs }: CallSpecs,
): { key?: number; specs: CallSpecs }[] {
  const y = outputs.y as Required<OutputSpec>;
  const parts = pieces.map(({ start, step }, key) => {
    const x = inputs[key];
    const offset = start.reduce((sum, first, axis) => sum + first * y.strides[axis], y.offset);
    const strides = y.strides.map((stride, axis) => stride * step[axis]);
    return { key, specs: { inputs: { x }, outputs: { y: { ...y, shape: x.shape, strides, offset } } } };
  });
  const covered = pieces.reduce((sum, _, key) => sum + countOf(inputs[key].shape), 0);
  return covered < countOf(y.shape) ? [{ specs: { inputs: {}, outputs } }, ...parts] : parts;
}

/** Each part is a call of its own. In one call each piece would have another name, and so compile another shader. */
export function copyKernel(): Kernel<CopyParams> {
  const part = primitive('copy@1', copyPart);
  return {
    ...part,
    plan(params, whole, backend) {
      const parts: { key: number | undefined; run: ShaderRunner }[] = [];
      for (const { key, specs } of partialCalls(params, whole)) {
        const run = part.plan(params, specs, backend);
        if ('declined' in run) return run;
        parts.push({ key, run: run as ShaderRunner });
      }
      const runner: Runner<DeviceBuffer> = (inputs, { y }) => {
        const scopes = parts.map(({ key, run }) => {
          run(key === undefined ? {} : { x: inputs[key] }, { y });
          return y.scope;
        });
        y.scope = allOf(scopes);
      };
      return Object.assign(runner, { dispatches: parts.flatMap(({ run }) => run.dispatches) }) as Runner;
    },
  };
}
