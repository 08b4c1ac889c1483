/** A thread for each element of a result, or for each aligned four of them. */
import { scalarFor, typeOf } from '../expression/scalars.js';
import { forEach, quadOf, type Shader, type Source, wgsl } from '../wgsl/shader.js';
import { elementReader, elementWriter, quadLoad, quadStore } from './access.js';
import { countOf, locator, type Named, type Nest, nestOf, type Strided, type View } from './views.js';

/** Whether every four along the innermost loop are one vector in memory. */
function isAligned({ strides: [inner, ...outer], offset }: Strided): boolean {
  return inner === 1 && [offset, ...outer].every((distance) => distance % 4 === 0);
}

export interface TraversalOptions {
  /** The views that must not move within a thread's four elements. */
  readonly shared?: readonly string[];
  /** Whether one of the tensors is int64, which has no vectors. */
  readonly scalar?: boolean;
}

export class Traversal {
  /** The elements of a thread. Its values are vectors if they are 4. */
  readonly lanes: 1 | 4;
  readonly #y: View;
  readonly #nest: Nest;

  /** `views` have y's axes. */
  constructor(y: View, views: Named<Strided>, { shared = [], scalar }: TraversalOptions = {}) {
    this.#y = y;
    this.#nest = nestOf(y.shape, { ...views, y }, y);
    const hasVectors = !scalar && y.dtype !== 'int64' && this.#nest.sizes[0] % 4 === 0;
    const isShared = shared.every((name) => this.#innerStride(name) === 0);
    this.lanes = hasVectors && isShared && isAligned(this.#nest.views.y) ? 4 : 1;
  }

  /** The type of a thread's values of a tensor. */
  typeOf({ dtype }: View): string {
    const type = typeOf(scalarFor(dtype));
    return this.lanes === 4 ? `vec4<${type}>` : type;
  }

  /** Gives `fn <name>_lanes(i)`, for a tensor that moves as the view of its name does, and further by `moves`. */
  reader(tensor: View, moves: readonly number[] = []): Source {
    const { name } = tensor;
    const head = `fn ${name}_lanes(i: u32) -> ${this.typeOf(tensor)}`;
    const { strides, offset } = this.#nest.views[name];
    if (this.lanes === 1 || strides[0] === 0)
      return wgsl`${elementReader(tensor)}${head} { return ${this.typeOf(tensor)}(${name}_at(i)); }`;
    if (isAligned({ strides: [...strides, ...moves], offset })) return wgsl`${head} { ${quadLoad(tensor)} }`;
    const lanes = quadOf((lane) => `${name}_at(${this.place(name, 'i', lane)})`);
    return wgsl`${elementReader(tensor)}${head} { return ${lanes}; }`;
  }

  /** Where a view has the element of a lane, given the first lane's place. */
  place(view: string, first: string, lane: number): string {
    return `${first} + ${lane} * u.element_${view}_0`;
  }

  /** `source` gives `fn value_at(at: element_places)`, which takes as long as `work` multiply-adds for each lane. */
  shader(work: number, source: Source): Shader {
    const y = this.#y;
    const writer =
      this.lanes === 4
        ? wgsl`fn ${y.name}_set(i: u32, value: ${this.typeOf(y)}) { ${quadStore(y)} }`
        : elementWriter(y);
    return forEach(
      countOf(y.shape) / this.lanes,
      work * this.lanes,
      wgsl`${locator('element', this.#nest)}${source}${writer}
      fn each(index: u32) {
        let at = element(index * ${this.lanes});
        ${y.name}_set(at.y, value_at(at));
      }`,
    );
  }

  #innerStride(view: string): number {
    return this.#nest.views[view].strides[0];
  }
}
