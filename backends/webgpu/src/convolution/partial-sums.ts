/** Split-K for the gradients of weights and biases, whose K is all pixels. The splits are added up in a fixed order. */
import { ELEMENT_WORK, MAX_SCRATCH_BYTES, MAX_SPLIT_PIXELS, TARGET_THREADS } from '../tuning.js';
import { forEach, repeat, type Shader, type Source, wgsl } from '../wgsl/shader.js';
import { bind, type Slot, scratch, writer } from '../wgsl/tensors.js';

const QUAD_BYTES = 16;

export interface LongSums {
  /** Of their scratch memory. */
  readonly name: string;
  /** How many sums, and the terms of each. */
  readonly quads: number;
  readonly pixels: number;
  /** The threads of one split. */
  readonly threads: number;
  /** The least that is worth a split. */
  readonly minPixels: number;
}

export interface PartialSums {
  readonly splits: number;
  /** Gives the type `Quad` and `fn store_partial(split, quad, sum)`. */
  readonly source: Source;
  /** The second pass. `indices` gives `weight_indices`. */
  reduce(output: Slot, indices: Source): Shader;
}

export function partialSums({ name, quads, pixels, threads, minPixels }: LongSums): PartialSums {
  const toFillGpu = Math.min(TARGET_THREADS / threads, pixels / minPixels);
  const wanted = Math.max(toFillGpu, pixels / MAX_SPLIT_PIXELS);
  const splits = Math.max(1, Math.floor(Math.min(wanted, MAX_SCRATCH_BYTES / QUAD_BYTES / quads)));
  const partials = scratch(name, 4 * quads * splits);
  const uniforms = { splits, split_quads: quads };

  const source = wgsl`${bind(partials, 'vec4f', true)}${{ uniforms }}
    alias Quad = vec4f;
    fn store_partial(split: u32, quad: u32, sum: Quad) { ${name}[split * u.split_quads + quad] = sum; }`;
  const reduction = (output: Slot): Source => wgsl`${bind(partials, 'vec4f')}${{ uniforms }}${writer(output)}
    fn each(quad: u32) {
      var sum = vec4f();
      for (var split = 0u; split < u.splits; split++) { sum += ${name}[split * u.split_quads + quad]; }
      let at = weight_indices(quad);
      ${repeat(4, (lane) => `if (at[${lane}] != NONE) { ${output.name}_set(at[${lane}], sum[${lane}]); }`)}
    }`;
  return {
    splits,
    source,
    reduce: (output, indices) => forEach(quads, ELEMENT_WORK * splits, wgsl`${reduction(output)}${indices}`),
  };
}
