/** The deformable convolution's gradients. Those of x, the offset and the mask go a slab of pixels at a time. */

import type { DeformableConv2dParams } from '@visionops/deformable-conv';
import { adjointOf, epilogueGradients, sumGradient } from '../convolution/backward.js';
import { implicitGemm } from '../convolution/implicit-gemm.js';
import { gemmWeightGradient } from '../convolution/weight-gradient.js';
import { groupedPacking, INPUTS_FIRST, packedWeights } from '../convolution/weights.js';
import { type Geometry, im2colLoader, type Operand, quadsOf, windowsOf } from '../convolution/windows.js';
import type { Step } from '../runtime/kernel.js';
import { MAX_SCRATCH_BYTES, SCATTER_WORK } from '../tuning.js';
import { emptySum, scattering } from '../wgsl/scatter.js';
import { forEach, quadOf, repeat, type Shader, type Source, wgsl } from '../wgsl/shader.js';
import { indexer, reader, type Slot, type Slots, scratch, writer } from '../wgsl/tensors.js';
import { deformableIm2colLoader, places } from './im2col.js';

/** The column matrix's gradient for some pixels, as [tap][channel][pixel]. */
interface Slab {
  readonly columns: Slot;
  readonly range: readonly [number, number];
}

/** A 1x1 convolution of dy, with an output for each tap and channel. */
function columnGradient(geometry: Geometry, dsum: Operand, weight: Slot, { columns, range }: Slab): Shader {
  const { x, y, groups } = geometry;
  const point = { kernel: 1, stride: 1, dilation: 1, before: 0, after: 0 };
  const pointwise = { ...geometry, x: y, y: { ...y, channels: x.channels }, rows: point, columns: point };
  const tapQuads = quadsOf(x.channels / groups);
  const adjoint = adjointOf(geometry);
  const packing = { ...groupedPacking(adjoint), order: INPUTS_FIRST };
  const source = wgsl`${packedWeights(adjoint, packing, weight)}${im2colLoader(pointwise, dsum)}`;
  const store = (lane: number): string =>
    `if (channel + ${lane} < u.outputs) { columns_set((row + ${lane}) * length + index, sum[${lane}]); }`;
  const result = wgsl`${writer(columns)}${{ uniforms: { range, tap_quads: tapQuads, channels: x.channels } }}
    fn store_c(part: Part, pixel: Pixel, quad: u32, sum: Quad) {
      let length = u.range.y - u.range.x;
      let index = pixel.image * part.size.x * part.size.y + pixel.output - u.range.x;
      let channel = 4 * (quad % u.tap_quads);
      let row = quad / u.tap_quads * u.channels + part.group * u.outputs + channel;
      ${repeat(4, store)}
    }`;
  const windows = windowsOf(pointwise, groups, quadsOf(y.channels / groups));
  const problem = {
    windows: { ...windows, pixels: range[1] - range[0] },
    source,
    result,
    columnQuads: geometry.rows.kernel * geometry.columns.kernel * tapQuads,
    planar: true,
    lanes: 4,
  };
  const setup = `
    first += u.range.x;
    end = u.range.y;`;
  return implicitGemm(problem, { setup });
}

/** From the columns' gradient to those of x, the offset and the mask. A thread takes one sample through its group's channels. */
function col2im(
  params: DeformableConv2dParams,
  slots: Slots,
  { columns, range }: Slab,
  scatter: Source | undefined,
): Shader {
  const { offset, mask } = slots.outputs;
  const { x, rows, deformableGroups } = params;
  const slopes = !!(offset || mask);
  const source = wgsl`${windowsOf(params, 1, 1).source}${places(params, slots)}
    ${reader(columns)}${indexer('x', x)}${slopes && reader(slots.inputs.x)}
    ${offset && writer(offset)}${mask && writer(mask)}${scatter}
    ${{ uniforms: { range, channels: x.channels } }}
    fn each(index: u32) {
      let length = u.range.y - u.range.x;
      let field = index / length;
      let tap = field % (u.kernel.x * u.kernel.y);
      let group = field / (u.kernel.x * u.kernel.y);
      let pixel = pixel_at(part_at(0), u.range.x + index % length);
      let at = place(pixel, vec2(tap / u.kernel.y, tap % u.kernel.y), group);
      let inside = any(at.present);
      var dots = vec4f();
      let first = group * u.group_channels;
      for (var channel = first; inside && channel < first + u.group_channels; channel++) {
        let gradient = columns_at((tap * u.channels + channel) * length + index % length);
        let corners = x_index(pixel.image, 0, channel) + at.corners * u.x_strides.y;
        ${slopes && `dots += gradient * select(vec4f(), ${quadOf((i) => `x_at(corners[${i}])`)}, at.present);`}
        ${scatter && repeat(4, (i) => `if (at.present[${i}]) { scatter(corners[${i}], gradient * at.shares[${i}]); }`)}
      }
      let down = vec2(1 - at.fraction.x, at.fraction.x);
      let right = vec2(1 - at.fraction.y, at.fraction.y);
      let rows = vec2(dot(dots.xy, right), dot(dots.zw, right));
      let slope = select(vec2f(), at.mask * vec2(rows.y - rows.x, dot(dots.yw - dots.xz, down)), inside);
      ${offset && repeat(2, (axis) => `offset_out_set(offset_index(pixel.image, pixel.output, 2 * field + ${axis}), slope[${axis}]);`)}
      ${mask && 'mask_out_set(mask_index(pixel.image, pixel.output, field), dot(rows, down));'}
    }`;
  const samples = (range[1] - range[0]) * rows.kernel * params.columns.kernel * deformableGroups;
  return forEach(samples, (4 * SCATTER_WORK * x.channels) / deformableGroups, source);
}

export function backward(params: DeformableConv2dParams, slots: Slots): Step[] {
  const { inputs, outputs } = slots;
  const { x, y, rows } = params;
  const dsum = sumGradient(params, slots);
  const steps = epilogueGradients(params, dsum, slots);
  if (inputs.x.elements === 0 || inputs.dy.elements === 0) {
    return steps.concat([outputs.x, outputs.offset, outputs.mask, outputs.weight].flatMap(emptySum));
  }
  if (outputs.weight)
    steps.push(...gemmWeightGradient(params, deformableIm2colLoader(params, slots), dsum, outputs.weight));
  if (!outputs.x && !outputs.offset && !outputs.mask) return steps;

  const pixels = y.batch * y.height * y.width;
  const depth = rows.kernel * params.columns.kernel * x.channels;
  const length = Math.min(pixels, Math.ceil(MAX_SCRATCH_BYTES / 4 / depth));
  const columns = scratch('columns', length * depth);
  const slabs = (scatter?: Source): Step[] =>
    Array.from({ length: Math.ceil(pixels / length) }, (_, i) => {
      const slab: Slab = { columns, range: [i * length, Math.min((i + 1) * length, pixels)] };
      return [columnGradient(params, dsum, inputs.weight, slab), col2im(params, slots, slab, scatter)];
    }).flat();
  return steps.concat(outputs.x ? scattering(outputs.x, slabs) : slabs());
}
