/** Weight packing: the GEMM's B, as quads of output channels, padded with zeros. */
import { QUAD_WORK } from '../tuning.js';
import { forEach, repeat, type Source, wgsl } from '../wgsl/shader.js';
import { reader, type Slot, scalarOf } from '../wgsl/tensors.js';
import { type Geometry, quadsOf } from './windows.js';

/** Packed weights lie as [group][tap][input][quad]. */
export interface Packing extends Record<'groups' | 'taps' | 'inputs' | 'quads', number> {
  /** For another order within a group: statements that set `input` and `tap` from `row`. */
  readonly order?: string;
}

const TAPS_FIRST = `
  let input = row % u.sizes.y;
  let tap = row / u.sizes.y % u.sizes.z;`;

/** [group][input][tap][quad]: one tap, with an output for each real tap and output. */
export const INPUTS_FIRST: string = `
  let tap = row % u.sizes.z;
  let input = row / u.sizes.z % u.sizes.y;`;

export function groupedPacking({ x, y, rows, columns, groups }: Geometry): Packing {
  const taps = rows.kernel * columns.kernel;
  return { groups, taps, inputs: 4 * quadsOf(x.channels / groups), quads: quadsOf(y.channels / groups) };
}

/** As one group, whose quads run across the real ones. The inputs are not padded. */
export function lanewisePacking({ x, y, rows, columns, groups }: Geometry): Packing {
  const taps = rows.kernel * columns.kernel;
  return { groups: 1, taps, inputs: x.channels / groups, quads: quadsOf(y.channels) };
}

/** Gives `fn weight_indices(quad)`: where each lane is in the weight tensor, or `NONE` for padding. */
export function weightIndices(geometry: Geometry, packing: Packing): Source {
  const { x, y, columns, weight, groups, transposed } = geometry;
  const inputs = x.channels / groups;
  const outputs = y.channels / groups;
  const uniforms = {
    sizes: [packing.quads, packing.inputs, packing.taps, columns.kernel],
    limits: [inputs, outputs, y.channels / packing.groups, 0],
    strides: [weight.output, weight.input, weight.row, weight.column],
    group_stride: transposed ? inputs * weight.input : outputs * weight.output,
  };
  return wgsl`${{ uniforms }}
    const NONE = 0xffffffffu;
    fn weight_indices(quad: u32) -> vec4u {
      let row = quad / u.sizes.x;
      ${packing.order ?? TAPS_FIRST}
      let lanes = 4 * (quad % u.sizes.x) + vec4u(0, 1, 2, 3);
      let group = row / u.sizes.y / u.sizes.z + lanes / u.limits.y;
      let indices = group * u.group_stride
        + lanes % u.limits.y * u.strides.x
        + dot(vec3(input, tap / u.sizes.w, tap % u.sizes.w), u.strides.yzw);
      return select(vec4(NONE), indices, (lanes < vec4(u.limits.z)) & vec4(input < u.limits.x));
    }`;
}

export function countQuads({ groups, taps, inputs, quads }: Packing): number {
  return groups * taps * inputs * quads;
}

/** Binds `packed`, and gives the type `Quad`. */
export function packedWeights(geometry: Geometry, packing: Packing, weight: Slot): Source {
  const quad = `vec4<${scalarOf(weight)}>`;
  const count = countQuads(packing);
  const packed = { name: 'packed', element: quad };
  const pack = wgsl`${reader(weight)}${weightIndices(geometry, packing)}${{ bindings: [{ ...packed, writes: true }] }}
    fn each(quad: u32) {
      let at = weight_indices(quad);
      var value = ${quad}();
      ${repeat(4, (lane) => `if (at[${lane}] != NONE) { value[${lane}] = weight_at(at[${lane}]); }`)}
      packed[quad] = value;
    }`;
  const packer = forEach(count, QUAD_WORK, pack);
  return wgsl`${{ bindings: [{ ...packed, bytes: 16 * count, packer }] }} alias Quad = ${quad};`;
}
