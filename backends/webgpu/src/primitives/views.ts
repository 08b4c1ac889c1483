/** Strided operands, and the loop nests over them. */
import { OpError } from '@visionops/core';
import { repeat, type Source, wgsl } from '../wgsl/shader.js';
import type { Slot } from '../wgsl/tensors.js';

export interface Strided {
  readonly strides: readonly number[];
  readonly offset: number;
}

export interface View extends Slot, Strided {
  readonly shape: readonly number[];
}

export type Named<T> = Readonly<Record<string, T>>;

export function countOf(shape: readonly number[]): number {
  return shape.includes(0) ? 0 : shape.reduce((a, b) => a * b, 1);
}

/** The index along an axis is the place of an element in a view that moves by 1 along it, and not along the others. */
export function coordinate(rank: number, axis: number): Strided {
  return { strides: Array.from({ length: rank }, (_, i) => Number(i === axis)), offset: 0 };
}

/** The view without its moves along some axes, which a shader then makes itself. */
export function pinned<T extends Strided>(view: T, ...axes: number[]): T {
  return { ...view, strides: view.strides.map((stride, axis) => (axes.includes(axis) ? 0 : stride)) };
}

/** How many different elements it has. */
export function extentOf({ shape, strides }: View): number {
  return countOf(shape.filter((_, axis) => strides[axis] !== 0));
}

/** The axes of `shape` that are longer than 1, from the one along which `leader` moves least. */
export function axesByStride(shape: readonly number[], leader: Strided): number[] {
  const distance = (axis: number): number => Math.abs(leader.strides[axis]) || Number.MAX_SAFE_INTEGER;
  const axes = [...shape.keys()].filter((axis) => shape[axis] !== 1).reverse();
  return axes.sort((a, b) => distance(a) - distance(b));
}

/** A loop nest, the innermost loop first. */
export interface Nest {
  readonly sizes: readonly number[];
  readonly views: Named<Strided>;
}

/** The nest that goes through `leader` in its order. Axes that continue one another in every view become one loop. */
export function nestOf(shape: readonly number[], views: Named<Strided>, leader: Strided): Nest {
  if (countOf(shape) >= 2 ** 32)
    throw new OpError('TOO_LARGE', `WebGPU cannot loop over the ${countOf(shape)} elements of [${shape}]`);
  const axes: number[] = [];
  const sizes: number[] = [];
  for (const axis of axesByStride(shape, leader)) {
    const last = axes.length - 1;
    const continues = ({ strides }: Strided): boolean => strides[axis] === strides[axes[last]] * sizes[last];
    if (last >= 0 && Object.values(views).every(continues)) sizes[last] *= shape[axis];
    else {
      axes.push(axis);
      sizes.push(shape[axis]);
    }
  }
  const inNest = ({ strides, offset }: Strided): Strided => ({
    strides: axes.length > 0 ? axes.map((axis) => strides[axis]) : [0],
    offset,
  });
  return {
    sizes: axes.length > 0 ? sizes : [1],
    views: Object.fromEntries(Object.entries(views).map(([name, view]) => [name, inNest(view)])),
  };
}

/** Gives `fn <name>(index)`: a `<name>_places`, whose fields are where each view has the element of that index. */
export function locator(name: string, { sizes, views }: Nest): Source {
  const uniforms: Record<string, number> = {};
  const uniform = (field: string, value: number): string => {
    uniforms[`${name}_${field}`] = value;
    return `u.${name}_${field}`;
  };
  const coordinates = repeat(sizes.length - 1, (loop) => {
    const size = uniform(`size${loop}`, sizes[loop]);
    return `let i${loop + 1} = i${loop} / ${size}; let at${loop} = i${loop} - i${loop + 1} * ${size};`;
  });
  const places = Object.entries(views).map(([view, { strides, offset }]) => {
    const moves = repeat(
      sizes.length,
      (loop) => `+ at${loop} * ${uniform(`${view}_${loop}`, strides[loop])}`,
    );
    return uniform(view, offset) + moves;
  });
  return wgsl`${{ uniforms }}
    struct ${name}_places { ${Object.keys(views)
      .map((view) => `${view}: u32`)
      .join()} }
    fn ${name}(i0: u32) -> ${name}_places {
      ${coordinates}
      let at${sizes.length - 1} = i${sizes.length - 1};
      return ${name}_places(${places.join()});
    }`;
}
