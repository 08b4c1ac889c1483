import type { DType } from '@visionops/core';
import { linked } from '../expression/library.js';
import type { Step } from '../runtime/kernel.js';
import type { Shader } from '../wgsl/shader.js';
import { axesByStride, countOf, type Strided, type View } from './views.js';

/** The shaders of one call, and the memory that lies between them. */
export class Passes {
  readonly steps: Step[] = [];
  /** By binding name. */
  readonly tables: Record<string, Uint32Array> = {};
  #temporaries = 0;

  add(shader: Shader): void {
    if (shader.workgroups > 0) this.steps.push(linked(shader));
  }

  /** Scratch memory of 4 or 8 bytes an element, whose axes lie in the order of `like`'s, or else row-major. */
  temporary(shape: readonly number[], dtype: DType, like: Strided = { strides: [], offset: 0 }): View {
    const strides = shape.map(() => 0);
    let stride = 1;
    for (const axis of axesByStride(shape, like)) {
      strides[axis] = stride;
      stride *= shape[axis];
    }
    const elements = countOf(shape);
    const name = `temporary${this.#temporaries++}`;
    return {
      name,
      dtype,
      shape,
      strides,
      offset: 0,
      elements,
      bytes: elements * (dtype === 'int64' ? 8 : 4),
    };
  }

  /** Words that are the same for every run, as the array `name`. */
  table(name: string, words: Uint32Array): { bindings: { name: string; element: string }[] } {
    this.tables[name] = words;
    return { bindings: [{ name, element: 'u32' }] };
  }
}
