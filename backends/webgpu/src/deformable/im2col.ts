/** Deformable im2col: where a tap samples x, and those samples as the GEMM's A. No column matrix is kept. */
import type { DeformableConv2dParams } from '@visionops/deformable-conv';
import { type Source, wgsl } from '../wgsl/shader.js';
import { indexer, quadReader, reader, type Slots } from '../wgsl/tensors.js';

/** Gives `fn place(pixel, tap, group)`, for a tap's (row, column) and a deformable group. Needs the windows. */
export function places(params: DeformableConv2dParams, { inputs: { offset, mask } }: Slots): Source {
  const { x, deformableGroups } = params;
  return wgsl`${reader(offset)}${indexer('offset', params.offset)}${mask && reader(mask)}${indexer('mask', params.mask)}
    ${{ uniforms: { group_channels: x.channels / deformableGroups } }}
    // The vectors go over the corners: upper left, upper right, lower left, lower right.
    struct Place { corners: vec4u, present: vec4<bool>, shares: vec4f, fraction: vec2f, mask: f32 }

    fn place(pixel: Pixel, tap: vec2u, group: u32) -> Place {
      let field = (group * u.kernel.x + tap.x) * u.kernel.y + tap.y;
      let i = offset_index(pixel.image, pixel.output, 2 * field);
      let bits = bitcast<vec2u>(vec2(offset_at(i), offset_at(i + u.offset_strides.z)));
      let near = all((bits & vec2(0x7fffffff)) < vec2(bitcast<u32>(0x1p32f)));
      let offset = select(vec2f(), bitcast<vec2f>(bits), near);
      // The fraction never meets the whole part. The bits keep a subnormal offset from counting as 0.
      let whole = min(floor(offset), select(offset, vec2f(-1), bits > vec2(0x80000000)));
      let fraction = offset - whole;
      let size = vec2u(abs(whole));
      let corner = pixel.origin + tap * u.gap + select(size, 0 - size, whole < vec2f());
      // The corner wraps at 2^32. A rough position tells whether it has wrapped round into the image.
      let output = vec2(pixel.output / u.output_size.y, pixel.output % u.output_size.y);
      let rough = vec2f(output) * vec2f(u.stride) + vec2f(tap * u.gap) - vec2f(u.padding) + whole;
      let inside = near
        && all(abs(rough - 0x1p30) < vec2(0x1p31))
        // A corner at -1 counts if the sample lies past it, though only by a subnormal offset.
        && all(
          (corner < u.input_size)
          | ((corner + 1 == vec2u()) & ((fraction > vec2f()) | (bits - 1 < vec2(0x7fffff))))
        );

      let rows = corner.x + vec4u(0, 0, 1, 1);
      let columns = corner.y + vec4u(0, 1, 0, 1);
      let present = vec4(inside) & (rows < u.input_size.xxxx) & (columns < u.input_size.yyyy);
      let down = vec2(1 - fraction.x, fraction.x);
      let right = vec2(1 - fraction.y, fraction.y);
      let mask = ${mask ? `mask_at(mask_index(pixel.image, pixel.output, field))` : '1f'};
      return Place(
        select(vec4u(), rows * u.input_size.y + columns, present),
        present,
        down.xxyy * right.xyxy * mask,
        fraction,
        mask
      );
    }`;
}

/** Gives `fn load_a(part, pixel, tap)`: a quad of samples times the mask. */
export function deformableIm2colLoader(params: DeformableConv2dParams, slots: Slots): Source {
  const { x, groups, deformableGroups } = params;
  const whole = [groups, deformableGroups].every((count) => (x.channels / count) % 4 === 0);
  // An absent corner reads pixel 0 and drops it. An image with no pixels has only its binding's padding to read.
  const image = x.batchStride > 0 ? x : { ...x, channelStride: 0 };
  const corner = (i: number): string => `
    select(vec4f(), x_quad(x_index(pixel.image, last_place.corners[${i}], channel), count), last_place.present[${i}])`;
  const oneSample = `return sample(pixel, tap, channel, 4);`;
  // A quad may span deformable groups here, and a NaN in the mask must not reach its padding.
  const fourSamples = `
    var quad = vec4f();
    for (var lane = 0u; lane < min(count, 4); lane++) { quad[lane] = sample(pixel, tap, channel + lane, 1).x; }
    return quad;`;
  return wgsl`${places(params, slots)}${quadReader(slots.inputs.x, { image, whole })}
    // A thread's next quad mostly has the same place.
    var<private> last_key = vec4(0xffffffffu);
    var<private> last_place: Place;

    fn sample(pixel: Pixel, tap: Tap, channel: u32, count: u32) -> vec4f {
      let key = vec4(pixel.image, pixel.output, tap.at.x * u.kernel.y + tap.at.y, channel / u.group_channels);
      if (any(key != last_key)) {
        last_key = key;
        last_place = place(pixel, tap.at, key.w);
      }
      return mat4x4(${[0, 1, 2, 3].map(corner).join()}) * last_place.shares;
    }

    fn load_a(part: Part, pixel: Pixel, tap: Tap) -> vec4f {
      let channel = part.group * u.inputs + 4 * tap.step;
      let count = u.inputs - 4 * tap.step;
      ${whole ? oneSample : fourSamples}
    }`;
}
