/** How shaders read and write tensors. Dtypes and layouts end here: the rest computes on f32 or i32. */
import type { DType } from '@visionops/core';
import type { Image } from '@visionops/core/operator';
import type { CallSpecs } from '@visionops/core/plugin';
import { OUTPUT, quadOf, repeat, type Source, wgsl } from './shader.js';

/** A tensor of a call, or scratch memory, under its name in shaders. */
export interface Slot {
  readonly name: string;
  /** As a binding's. */
  readonly buffer?: string;
  readonly dtype: DType;
  readonly elements: number;
  readonly accumulate?: boolean;
  /** Whether the device has `shader-f16`. */
  readonly hasF16?: boolean;
  /** Only for scratch. */
  readonly bytes?: number;
}

/** Absent inputs and unwanted gradients have no key. */
export type Slots = Readonly<Record<keyof CallSpecs, Readonly<Record<string, Slot>>>>;

export function slotsOf(specs: CallSpecs, { features }: GPUDevice): Slots {
  const hasF16 = features.has('shader-f16');
  const named = (side: CallSpecs['inputs'], ending: string): Record<string, Slot> =>
    Object.fromEntries(
      Object.entries(side).map(([key, spec]) => [
        key,
        { ...spec, hasF16, name: key + ending, elements: spec.shape.reduce((a, b) => a * b, 1) },
      ]),
    );
  return { inputs: named(specs.inputs, ''), outputs: named(specs.outputs, OUTPUT) };
}

export function scratch(name: string, elements: number): Slot {
  return { name, dtype: 'float32', elements, bytes: 4 * elements };
}

export function scalarOf({ dtype }: Slot): string {
  return dtype.startsWith('int') ? 'i32' : 'f32';
}

export function bind({ name, buffer, bytes }: Slot, element: string, writes = false): Partial<Source> {
  return { bindings: [{ name, buffer, element, writes, bytes }] };
}

/** Gives `fn <name>_at(i)`. */
export function reader(slot: Slot): Source {
  const { name, dtype, hasF16 } = slot;
  const head = `fn ${name}_at(i: u32) -> ${scalarOf(slot)}`;
  if (dtype === 'float16') {
    return hasF16
      ? wgsl`${bind(slot, 'f16')}${head} { return f32(${name}[i]); }`
      : wgsl`${bind(slot, 'u32')}${head} { return widen(${name}[i / 2] >> (i % 2 * 16)); }`;
  }
  const value = dtype === 'int8' ? `extractBits(${name}[i / 4], i % 4 * 8, 8)` : `${name}[i]`;
  return wgsl`${bind(slot, scalarOf(slot))}${head} { return ${value}; }`;
}

/** Gives `fn <name>_set(i, value)`, which adds if the call accumulates. */
export function writer(slot: Slot): Source {
  const { name, dtype, accumulate, hasF16 } = slot;
  const head = `fn ${name}_set(i: u32, value: ${scalarOf(slot)})`;
  if (dtype !== 'float16')
    return wgsl`${bind(slot, scalarOf(slot), true)}${head} { ${name}[i] ${accumulate && '+'}= value; }`;
  // WGSL's conversion may round either way, so it gets a value that has been rounded already.
  if (hasF16) {
    return wgsl`${bind(slot, 'f16', true)}${head} {
      ${name}[i] = f16(widen(narrow(value ${accumulate && `+ f32(${name}[i])`})));
    }`;
  }
  // Another thread may be writing the other half of the word.
  return wgsl`${bind(slot, 'atomic<u32>', true)}${head} {
    let word = &${name}[i / 2];
    let shift = i % 2 * 16;
    let half = narrow(value ${accumulate && `+ widen(atomicLoad(word) >> shift)`});
    atomicAnd(word, 0xffff0000u >> shift);
    atomicOr(word, half << shift);
  }`;
}

/** The four float16 from element `i` on, of a buffer of packed pairs. */
function unpacked(name: string): string {
  return quadOf((lane) => `widen(${name}[i / 4][${lane >> 1}] >> ${(lane % 2) * 16})`);
}

/** Binds a slot of 2 or 4 bytes an element, and is a statement that returns the aligned vector from element `i` on. */
export function vectorLoad(slot: Slot): Source {
  const { name, dtype, hasF16 } = slot;
  const quad = `vec4<${scalarOf(slot)}>`;
  if (dtype === 'float16' && !hasF16) return wgsl`${bind(slot, 'vec2u')}return ${unpacked(name)};`;
  return wgsl`${bind(slot, dtype === 'float16' ? 'vec4<f16>' : quad)}return ${quad}(${name}[i / 4]);`;
}

/** Likewise, statements that store `value` there. */
export function vectorStore(slot: Slot): Source {
  const { name, dtype, accumulate } = slot;
  if (dtype !== 'float16')
    return wgsl`${bind(slot, `vec4<${scalarOf(slot)}>`, true)}${name}[i / 4] ${accumulate && '+'}= value;`;
  return wgsl`${bind(slot, 'vec2u', true)}
    let sum = value ${accumulate && `+ ${unpacked(name)}`};
    let halves = ${quadOf((lane) => `narrow(sum[${lane}])`)};
    ${name}[i / 4] = halves.xz | (halves.yw << vec2(16));`;
}

/** An image that shaders take in quads: four channels of a pixel. */
export interface QuadImage {
  readonly image: Image;
  /** Whether every quad starts at a multiple of 4 channels and has all four. */
  readonly whole: boolean;
}

/** Whether a quad is one aligned vec4 in memory. */
function isVector({ dtype }: Slot, { image, whole }: QuadImage): boolean {
  return whole && image.layout === 'NHWC' && dtype !== 'int8';
}

/** Gives `fn <name>_index(image, pixel, channel)`. */
export function indexer(name: string, { batchStride, pixelStride, channelStride }: Image): Source {
  return wgsl`${{ uniforms: { [`${name}_strides`]: [batchStride, pixelStride, channelStride, 0] } }}
    fn ${name}_index(image: u32, pixel: u32, channel: u32) -> u32 {
      return dot(vec3(image, pixel, channel), u.${name}_strides.xyz);
    }`;
}

/** Gives the indexer and `fn <name>_quad(i, count)`, whose lanes from `count` on are zero. `count` is at least 1. */
export function quadReader(slot: Slot, quads: QuadImage): Source {
  const { name } = slot;
  const quad = `vec4<${scalarOf(slot)}>`;
  const head = wgsl`${indexer(name, quads.image)} fn ${name}_quad(i: u32, count: u32) -> ${quad}`;
  if (isVector(slot, quads)) return wgsl`${head} { ${vectorLoad(slot)} }`;
  // A spare lane reads the last one again, since WGSL lets a read out of bounds trap.
  const offset = (lane: number): string | number => (quads.whole ? lane : `min(${lane}, count - 1)`);
  const lanes = quadOf((lane) => `${name}_at(i + ${offset(lane)} * u.${name}_strides.z)`);
  const value = quads.whole ? lanes : `select(${quad}(), ${lanes}, vec4u(0, 1, 2, 3) < vec4(count))`;
  return wgsl`${reader(slot)}${head} { return ${value}; }`;
}

/** Gives the indexer and `fn <name>_set_quad(i, count, value)`. */
export function quadWriter(slot: Slot, quads: QuadImage): Source {
  const { name } = slot;
  const quad = `vec4<${scalarOf(slot)}>`;
  const head = wgsl`${indexer(name, quads.image)} fn ${name}_set_quad(i: u32, count: u32, value: ${quad})`;
  if (isVector(slot, quads)) return wgsl`${head} { ${vectorStore(slot)} }`;
  const store = (lane: number): string => `${name}_set(i + ${lane} * u.${name}_strides.z, value[${lane}]);`;
  const guarded = (lane: number): string => `if (count > ${lane}) { ${store(lane)} }`;
  return wgsl`${writer(slot)}${head} { ${repeat(4, quads.whole ? store : guarded)} }`;
}
