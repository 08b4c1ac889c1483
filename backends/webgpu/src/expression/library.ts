/** Adds to a shader the functions that it calls, and no others, so that it compiles quickly. */
import type { Shader } from '../wgsl/shader.js';
import { FLOAT_FUNCTIONS } from './floats.js';
import { INTEGER_FUNCTIONS } from './integers.js';

let definitions: ReadonlyMap<string, string> | undefined;

function definitionsByName(): Map<string, string> {
  const library = (FLOAT_FUNCTIONS + INTEGER_FUNCTIONS).replace(/\/\/.*/g, '');
  return new Map(library.split(/(?=\b(?:fn|struct) )/).map((code) => [code.split(/\W+/)[1], code]));
}

export function linked(shader: Shader): Shader {
  definitions ??= definitionsByName();
  const pieces = new Set([shader.source.code]);
  for (const code of pieces) {
    for (const [name] of code.matchAll(/\w+(?=\()/g)) pieces.add(definitions.get(name) ?? '');
  }
  return { ...shader, source: { ...shader.source, code: [...pieces].join('') } };
}
