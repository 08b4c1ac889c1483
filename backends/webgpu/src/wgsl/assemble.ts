/** From a source to a whole WGSL module, and the bytes of its uniforms. */
import { FLOATS } from './floats.js';
import { type Source, THREADS, wgsl } from './shader.js';

/** The widest first, so that no field needs padding. */
function fieldsOf({ uniforms }: Source): [string, readonly number[]][] {
  const fields = Object.entries(uniforms).map(([name, value]): [string, number[]] => [name, [value].flat()]);
  return fields.sort(([, a], [, b]) => b.length - a.length);
}

/** `piece` is the first workgroup of a dispatch, its end, and the width of its grid. */
export function uniformValues(source: Source, piece: readonly number[]): Uint32Array {
  return Uint32Array.from([...piece, ...fieldsOf(source).flatMap(([, values]) => values)]);
}

export function assemble(source: Source): string {
  const fields = fieldsOf(source).map(
    ([name, { length }]) => `${name}: ${length > 1 ? `vec${length}u` : 'u32'}`,
  );
  const buffers = source.bindings.map(
    ({ name, element, writes }, i) =>
      `@group(0) @binding(${i + 1}) var<storage, ${writes ? 'read_write' : 'read'}> ${name}: array<${element}>;`,
  );
  const usesF16 = source.bindings.some(({ element }) => element.includes('f16'));
  return wgsl`${usesF16 && 'enable f16;'}${FLOATS}
    struct Uniforms { piece: vec4u, ${fields.join()} }
    @group(0) @binding(0) var<uniform> u: Uniforms;
    ${buffers.join('')}
    ${source.code}

    @compute @workgroup_size(${THREADS})
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
      let workgroup = u.piece.x + id.y * u.piece.z + id.x;
      if (workgroup < u.piece.y) { run(workgroup, thread); }
    }`.code;
}
