import { ELEMENT_WORK, PER_THREAD } from '../tuning.js';
import { type Shader, type Source, THREADS, wgsl } from './shader.js';
import { bind, type Slot, writer } from './tensors.js';

/** Gives `fn store_word(i)`. A thread stores float16 in pairs, so that no other shares its word. */
function wordWriter(output: Slot): Source {
  const { name, dtype, accumulate } = output;
  if (dtype !== 'float16')
    return wgsl`${writer(output)} fn store_word(i: u32) { ${name}_set(i, value_at(i)); }`;
  return wgsl`${bind(output, 'u32', true)}${{ uniforms: { last: output.elements - 1 } }}
    fn store_word(i: u32) {
      let pair = vec2(value_at(2 * i), value_at(min(2 * i + 1, u.last)))
        ${accumulate && `+ vec2(widen(${name}[i]), widen(${name}[i] >> 16))`};
      ${name}[i] = narrow(pair.x) | (narrow(pair.y) << 16);
    }`;
}

/** Writes every element of a float output. `source` gives `fn value_at(i)`. */
export function fill(output: Slot, source: Source): Shader {
  const words = output.dtype === 'float16' ? Math.ceil(output.elements / 2) : output.elements;
  return {
    source: wgsl`${wordWriter(output)}${source}${{ uniforms: { words } }}
      fn run(workgroup: u32, thread: u32) {
        for (var turn = 0u; turn < ${PER_THREAD}; turn++) {
          let i = (workgroup * ${PER_THREAD} + turn) * ${THREADS} + thread;
          if (i < u.words) { store_word(i); }
        }
      }`,
    workgroups: Math.ceil(words / PER_THREAD / THREADS),
    workPerGroup: 2 * ELEMENT_WORK * PER_THREAD * THREADS,
  };
}
