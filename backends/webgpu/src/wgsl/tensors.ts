/** How shaders read and write tensors. Dtypes and layouts end here: the rest computes on f32 or i32. */
import type { DType } from '@visionops/core';
import type { Image } from '@visionops/core/operator';
import type { CallSpecs } from '@visionops/core/plugin';
import { OUTPUT, repeat, type Source, wgsl } from './shader.js';

/** A tensor of a call, or scratch memory, under its name in shaders. */
export interface Slot {
  readonly name: string;
  readonly dtype: DType;
  readonly elements: number;
  readonly accumulate?: boolean;
  /** Whether the device has `shader-f16`. */
  readonly storesHalves?: boolean;
  /** Only for scratch. */
  readonly bytes?: number;
}

/** Absent inputs and unwanted gradients have no key. */
export type Slots = Readonly<Record<keyof CallSpecs, Readonly<Record<string, Slot>>>>;

export function slotsOf(specs: CallSpecs, storesHalves: boolean): Slots {
  const named = (side: CallSpecs['inputs'], ending: string): Record<string, Slot> =>
    Object.fromEntries(
      Object.entries(side).map(([key, spec]) => [
        key,
        { ...spec, name: key + ending, elements: spec.shape.reduce((a, b) => a * b, 1), storesHalves },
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

export function bind({ name, bytes }: Slot, element: string, writes = false): Partial<Source> {
  return { bindings: [{ name, element, writes, ...(bytes !== undefined && { bytes }) }] };
}

// WGSL's own conversions may flush subnormals, round either way, and make anything of an overflow.
function widening(name: string): string {
  return `fn ${name}_widen(half: u32) -> f32 {
    let size = half & 0x7fff;
    let normal = (size << 13) + select(112u << 23, 224u << 23, size >= 0x7c00);
    return bitcast<f32>(select(normal, bitcast<u32>(f32(size) * 0x1p-24), size < 0x400) | ((half & 0x8000) << 16));
  }`;
}

function narrowing(name: string): string {
  return `fn ${name}_narrow(value: f32) -> u32 {
    let size = bitcast<u32>(value) & 0x7fffffff;
    var half = min((size - (112u << 23) + 0xfff + ((size >> 13) & 1)) >> 13, 0x7c00);
    if (size < (113u << 23)) { half = u32(round(abs(value) * 0x1p24)); }
    return select(half, 0x7e00, size > 0x7f800000) | ((bitcast<u32>(value) >> 16) & 0x8000);
  }`;
}

/** Gives `fn <name>_at(i)`. */
export function reader(slot: Slot): Source {
  const { name, dtype } = slot;
  const [element, value] =
    dtype === 'float16'
      ? ['u32', `${name}_widen(${name}[i / 2] >> (i % 2 * 16))`]
      : dtype === 'int8'
        ? ['i32', `extractBits(${name}[i / 4], i % 4 * 8, 8)`]
        : [scalarOf(slot), `${name}[i]`];
  return wgsl`${bind(slot, element)}${dtype === 'float16' && widening(name)}
    fn ${name}_at(i: u32) -> ${scalarOf(slot)} { return ${value}; }`;
}

/** Gives `fn <name>_set(i, value)`, which adds if the call accumulates. */
export function writer(slot: Slot): Source {
  const { name, dtype, accumulate, storesHalves } = slot;
  const head = `fn ${name}_set(i: u32, value: ${scalarOf(slot)})`;
  if (dtype !== 'float16')
    return wgsl`${bind(slot, scalarOf(slot), true)}${head} { ${name}[i] ${accumulate && '+'}= value; }`;
  const earlier = storesHalves
    ? `bitcast<u32>(vec2(${name}[i]))`
    : `atomicLoad(&${name}[i / 2]) >> (i % 2 * 16)`;
  // Without f16 storage, another thread may be writing the other half of the word.
  const store = storesHalves
    ? `${name}[i] = bitcast<vec2h>(half).x;`
    : `atomicAnd(&${name}[i / 2], 0xffff0000u >> (i % 2 * 16));
      atomicOr(&${name}[i / 2], half << (i % 2 * 16));`;
  return wgsl`${bind(slot, storesHalves ? 'f16' : 'atomic<u32>', true)}${widening(name)}${narrowing(name)}
    ${head} {
      let half = ${name}_narrow(value${accumulate && ` + ${name}_widen(${earlier})`});
      ${store}
    }`;
}

/** An image that shaders take in quads: four channels of a pixel. */
export interface QuadImage {
  readonly image: Image;
  /** Whether every quad starts at a multiple of 4 channels and has all four. */
  readonly whole: boolean;
}

function isVector({ dtype }: Slot, { image, whole }: QuadImage): boolean {
  return whole && image.layout === 'NHWC' && dtype.endsWith('32');
}

/** Gives `fn <name>_index(image, pixel, channel)`. */
export function indexer(name: string, { batchStride, pixelStride, channelStride }: Image): Source {
  return wgsl`${{ uniforms: { [`${name}_strides`]: [batchStride, pixelStride, channelStride, 0] } }}
    fn ${name}_index(image: u32, pixel: u32, channel: u32) -> u32 { return dot(vec3(image, pixel, channel), u.${name}_strides.xyz); }`;
}

/** Gives the indexer and `fn <name>_quad(i, count)`, whose lanes from `count` on are zero. */
export function quadReader(slot: Slot, quads: QuadImage): Source {
  const { name } = slot;
  const quad = `vec4<${scalarOf(slot)}>`;
  const head = wgsl`${indexer(name, quads.image)} fn ${name}_quad(i: u32, count: u32) -> ${quad}`;
  if (isVector(slot, quads)) return wgsl`${bind(slot, quad)}${head} { return ${name}[i / 4]; }`;
  // Reading past the end is safe in WebGPU.
  const lanes = `vec4(${repeat(4, (lane) => `${name}_at(i + ${lane} * u.${name}_strides.z)`, ', ')})`;
  return wgsl`${reader(slot)}${head} { return ${quads.whole ? lanes : `select(${quad}(), ${lanes}, vec4u(0, 1, 2, 3) < vec4(count))`}; }`;
}

/** Gives the indexer and `fn <name>_set_quad(i, count, value)`. */
export function quadWriter(slot: Slot, quads: QuadImage): Source {
  const { name } = slot;
  const quad = `vec4<${scalarOf(slot)}>`;
  const head = wgsl`${indexer(name, quads.image)} fn ${name}_set_quad(i: u32, count: u32, value: ${quad})`;
  if (isVector(slot, quads))
    return wgsl`${bind(slot, quad, true)}${head} { ${name}[i / 4] ${slot.accumulate && '+'}= value; }`;
  const store = (lane: number): string => `${name}_set(i + ${lane} * u.${name}_strides.z, value[${lane}]);`;
  return wgsl`${writer(slot)}${head} { ${repeat(4, (lane) => (quads.whole ? store(lane) : `if (count > ${lane}) { ${store(lane)} }`))} }`;
}
