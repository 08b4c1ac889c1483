/**
 * Shaders are put together from pieces of WGSL, each of which brings the buffers and numbers that it uses.
 * Sizes are always uniforms, so that a new image size compiles nothing.
 */

/** The invocations of every workgroup. */
export const THREADS = 64;

/** Ends the binding name of a call's output. */
export const OUTPUT = '_out';

export interface Binding {
  /** An input, an output, or with `bytes` memory that the kernel's steps share. */
  readonly name: string;
  readonly element: string;
  readonly writes?: boolean;
  readonly bytes?: number;
  /** Fills it from `weight`, once for as long as that stays the same. */
  readonly packer?: Shader;
}

/** Each becomes a field of `u`: a u32, wrapped if negative, or a vector of 2 or 4. */
export type Uniforms = Readonly<Record<string, number | readonly number[]>>;

export interface Source {
  readonly code: string;
  readonly uniforms: Uniforms;
  readonly bindings: readonly Binding[];
}

/** A source that has `fn run(workgroup: u32, thread: u32)`, and how often to run it. */
export interface Shader {
  readonly source: Source;
  readonly workgroups: number;
  /** About the multiply-adds that would take as long. */
  readonly workPerGroup: number;
}

/** A false condition leaves nothing behind. */
type Piece = Partial<Source> | string | number | false | undefined;

export function wgsl(strings: TemplateStringsArray, ...pieces: Piece[]): Source {
  const source = { code: strings[0], uniforms: {}, bindings: [] as Binding[] };
  pieces.forEach((piece, i) => {
    const {
      code = '',
      uniforms,
      bindings = [],
    } = typeof piece === 'object' ? piece : { code: piece === false ? '' : piece };
    source.code += code + strings[i + 1];
    Object.assign(source.uniforms, uniforms);
    source.bindings.push(...bindings);
  });
  return source;
}

/** Unrolled here, because not every driver keeps an array in registers when a loop indexes it. */
export function repeat(count: number, line: (i: number) => string, separator = '\n'): string {
  return Array.from({ length: count }, (_, i) => line(i)).join(separator);
}

/** For a uniform that the shader reads with `bitcast<f32>`. */
export function floatBits(value: number): number {
  return new Uint32Array(Float32Array.of(value).buffer)[0];
}

/** A shader that calls the source's `fn each(index: u32)` `count` times. */
export function forEach(count: number, work: number, source: Source): Shader {
  return {
    source: wgsl`${source}${{ uniforms: { count } }}
      fn run(workgroup: u32, thread: u32) {
        let index = workgroup * ${THREADS} + thread;
        if (index < u.count) { each(index); }
      }`,
    workgroups: Math.ceil(count / THREADS),
    workPerGroup: work * THREADS,
  };
}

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
  return `${source.bindings.some(({ element }) => element === 'f16') ? 'enable f16;' : ''}
    struct Uniforms { piece: vec4u, ${fields.join(', ')} }
    @group(0) @binding(0) var<uniform> u: Uniforms;
    ${buffers.join('\n')}
    ${source.code}

    @compute @workgroup_size(${THREADS})
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
      let workgroup = u.piece.x + id.y * u.piece.z + id.x;
      if (workgroup < u.piece.y) { run(workgroup, thread); }
    }

    // A shader may assume that there is no NaN, so only the bits can tell.
    fn is_nan(value: vec4f) -> vec4<bool> { return (bitcast<vec4u>(value) & vec4(0x7fffffff)) > vec4(0x7f800000); }`;
}
