/** Weights as quads of output channels, padded with zeros. */
import { forEach, repeat, type Source, wgsl } from '../wgsl/shader.js';
import { reader, type Slot, scalarOf } from '../wgsl/tensors.js';
import { type Geometry, quadsOf } from './windows.js';

/** The quads lie as [group][tap][input][quad], unless a form says otherwise. */
export type Form =
  | 'grouped'
  /** As one group, whose quads run across the real ones. The inputs are not padded. */
  | 'lanewise'
  /** As [group][input][tap][quad]: one tap, with an output for each real tap and output. */
  | 'unfolded';

function sizesOf(
  { x, y, rows, columns, groups }: Geometry,
  form: Form,
): Record<'groups' | 'taps' | 'inputs' | 'quads', number> {
  const taps = rows.kernel * columns.kernel;
  return form === 'lanewise'
    ? { groups: 1, taps, inputs: x.channels / groups, quads: quadsOf(y.channels) }
    : { groups, taps, inputs: 4 * quadsOf(x.channels / groups), quads: quadsOf(y.channels / groups) };
}

/** Gives `fn weight_indices(quad)`: where each lane is in the weight tensor, or `NONE` for padding. */
export function weightIndices(geometry: Geometry, form: Form): Source {
  const { x, y, columns, weight, groups, transposed } = geometry;
  const sizes = sizesOf(geometry, form);
  const [inputs, outputs] = [x.channels / groups, y.channels / groups];
  const uniforms = {
    sizes: [sizes.quads, sizes.inputs, sizes.taps, columns.kernel],
    limits: [inputs, outputs, y.channels / sizes.groups, 0],
    strides: [weight.output, weight.input, weight.row, weight.column],
    group_stride: transposed ? inputs * weight.input : outputs * weight.output,
  };
  return wgsl`${{ uniforms }}
    const NONE = 0xffffffffu;
    fn weight_indices(quad: u32) -> vec4u {
      let row = quad / u.sizes.x;
      let input = row ${form === 'unfolded' && '/ u.sizes.z'} % u.sizes.y;
      let tap = row ${form !== 'unfolded' && '/ u.sizes.y'} % u.sizes.z;
      let lanes = 4 * (quad % u.sizes.x) + vec4u(0, 1, 2, 3);
      let group = row / u.sizes.y / u.sizes.z + lanes / u.limits.y;
      let indices = group * u.group_stride + lanes % u.limits.y * u.strides.x + dot(vec3(input, tap / u.sizes.w, tap % u.sizes.w), u.strides.yzw);
      return select(vec4(NONE), indices, (lanes < vec4(u.limits.z)) & vec4(input < u.limits.x));
    }`;
}

export function countQuads(geometry: Geometry, form: Form): number {
  return Object.values(sizesOf(geometry, form)).reduce((a, b) => a * b);
}

/** Binds `packed`, and gives the type `Quad`. */
export function packedWeights(geometry: Geometry, form: Form, weight: Slot): Source {
  const quad = `vec4<${scalarOf(weight)}>`;
  const count = countQuads(geometry, form);
  const packer = forEach(
    count,
    64,
    wgsl`${reader(weight)}${weightIndices(geometry, form)}${{ bindings: [{ name: 'packed', element: quad, writes: true }] }}
    fn each(quad: u32) {
      let at = weight_indices(quad);
      packed[quad] = select(vec4(${repeat(4, (lane) => `weight_at(at[${lane}])`, ', ')}), ${quad}(), at == vec4(NONE));
    }`,
  );
  return wgsl`${{ bindings: [{ name: 'packed', element: quad, bytes: 16 * count, packer }] }} alias Quad = ${quad};`;
}
