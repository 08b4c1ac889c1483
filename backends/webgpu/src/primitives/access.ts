/** Loads and stores of every dtype. Bytes lie four to a word, and an int64 is a pair of words. */
import { type Source, wgsl } from '../wgsl/shader.js';
import { bind, reader, type Slot, vectorLoad, vectorStore, writer } from '../wgsl/tensors.js';

function isByte({ dtype }: Slot): boolean {
  return dtype === 'bool' || dtype.endsWith('int8');
}

/** Gives `fn <name>_at(i)`. */
export function elementReader(slot: Slot): Source {
  const { name, dtype } = slot;
  if (dtype === 'int64')
    return wgsl`${bind(slot, 'vec2u')} fn ${name}_at(i: u32) -> vec2u { return ${name}[i]; }`;
  if (dtype !== 'uint8' && dtype !== 'bool') return reader(slot);
  return wgsl`${bind(slot, 'u32')}
    fn ${name}_at(i: u32) -> i32 { return i32((${name}[i / 4] >> (i % 4 * 8)) & 0xff); }`;
}

/** Gives `fn <name>_set(i, value)`. */
export function elementWriter(slot: Slot): Source {
  const { name, dtype } = slot;
  if (dtype === 'int64')
    return wgsl`${bind(slot, 'vec2u', true)} fn ${name}_set(i: u32, value: vec2u) { ${name}[i] = value; }`;
  if (!isByte(slot)) return writer(slot);
  // Other threads may be writing the rest of the word.
  return wgsl`${bind(slot, 'atomic<u32>', true)}
    fn ${name}_set(i: u32, value: i32) {
      let shift = i % 4 * 8;
      atomicAnd(&${name}[i / 4], ~(0xffu << shift));
      atomicOr(&${name}[i / 4], (bitcast<u32>(value) & 0xff) << shift);
    }`;
}

/** As `vectorLoad`, for any dtype but int64. */
export function quadLoad(slot: Slot): Source {
  if (!isByte(slot)) return vectorLoad(slot);
  const word = slot.dtype === 'int8' ? 'i32' : 'u32';
  return wgsl`${bind(slot, word)}return vec4i((vec4(${slot.name}[i / 4]) << vec4(24, 16, 8, 0)) >> vec4(24));`;
}

/** As `vectorStore`, for any dtype but int64. */
export function quadStore(slot: Slot): Source {
  if (!isByte(slot)) return vectorStore(slot);
  return wgsl`${bind(slot, 'u32', true)}
    let bytes = (bitcast<vec4u>(value) & vec4(0xff)) << vec4(0, 8, 16, 24);
    ${slot.name}[i / 4] = bytes.x | bytes.y | bytes.z | bytes.w;`;
}

/** Gives `fn <name>_position(i)`: where an index points along an axis of `size`, or a number beyond that axis. */
export function indexReader(slot: Slot, size: number): Source {
  const { name, dtype } = slot;
  return wgsl`${elementReader(slot)}${{ uniforms: { axis_size: size } }}
    fn ${name}_position(i: u32) -> u32 {
      let index = ${dtype === 'int32' && 'i32_to_i64'}(${name}_at(i));
      let counted = select(index, i64_add(index, vec2(u.axis_size, 0)), is_negative(index));
      return select(u.axis_size, counted.x, counted.y == 0);
    }`;
}
