/**
 * Shaders are put together from pieces of WGSL, each of which brings the buffers and numbers that it uses.
 * Sizes are always uniforms, so that a new image size compiles nothing.
 */

/** The invocations of every workgroup: a whole number of any GPU's subgroups, and what WebGPU's guides advise. */
export const THREADS = 64;

/** The storage buffers that WebGPU promises a shader. */
export const MAX_BINDINGS = 8;

/** Ends the binding name of a call's output. */
export const OUTPUT = '_out';

export interface Binding {
  /** An input, an output, or with `bytes` memory that the kernel's steps share. */
  readonly name: string;
  /** Which of those it is, where the shader calls it by another name. */
  readonly buffer?: string | undefined;
  readonly element: string;
  readonly writes?: boolean;
  readonly bytes?: number | undefined;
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
  const source = {
    code: strings[0],
    uniforms: {} as Record<string, Uniforms[string]>,
    bindings: [] as Binding[],
  };
  pieces.forEach((piece, i) => {
    const {
      code = '',
      uniforms = {},
      bindings = [],
    } = typeof piece === 'object' ? piece : { code: piece === false ? '' : piece };
    for (const name in uniforms) {
      if (name in source.uniforms) throw new Error(`two uniforms are named ${name}`);
      source.uniforms[name] = uniforms[name];
    }
    source.code += code + strings[i + 1];
    source.bindings.push(...bindings);
  });
  return source;
}

/** Unrolled here, because not every driver keeps an array in registers when a loop indexes it. */
export function repeat(count: number, line: (i: number) => string): string {
  return Array.from({ length: count }, (_, i) => line(i)).join('');
}

/** The vector of `lane(0)` to `lane(3)`. */
export function quadOf(lane: (i: number) => string): string {
  return `vec4(${[0, 1, 2, 3].map(lane)})`;
}

/** A shader that calls the source's `fn each(index: u32)` `count` times, each at the cost of `work`. */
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
