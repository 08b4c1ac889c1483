/** What the ROI shaders share: a thread for each bin and quad of channels, and box arithmetic that rounds as a CPU's. */
import type { RoiPoolParams } from '@visionops/roi-pooling';
import { floatBits } from '../wgsl/floats.js';
import { forEach, type Shader, type Source, wgsl } from '../wgsl/shader.js';
import { type QuadImage, reader, type Slots } from '../wgsl/tensors.js';

/** Gives `rounded` and `divide`. */
const EXACT_ARITHMETIC = `
  // The compiler cannot know that this changes nothing, so it fuses no operation across it.
  fn rounded(value: vec2f) -> vec2f { return bitcast<vec2f>(bitcast<vec2u>(value) ^ u.piece.ww); }

  // WGSL's division may be off by 2.5 places. This corrects it by the integer remainder, and rounds to even.
  // b is at least 1.
  fn divide(a: vec2f, b: vec2f) -> vec2f {
    let a_bits = bitcast<vec2u>(a);
    let b_bits = bitcast<vec2u>(b);
    let divisor = (b_bits & vec2(0x7fffff)) | vec2(0x800000);
    let mantissa = (a_bits & vec2(0x7fffff)) | vec2(0x800000);
    let doubled = vec2u(mantissa < divisor);
    let dividend = mantissa << doubled;

    var quotient = vec2i(vec2f(dividend) / vec2f(divisor) * 0x1p23);
    var rest = bitcast<vec2i>((dividend << vec2(23)) - vec2u(quotient) * divisor);
    let step = vec2i(divisor);
    let correction = (rest + 16 * step) / step - 16;
    quotient += correction;
    rest -= correction * step;
    quotient += vec2i(2 * rest + (quotient & vec2(1)) > step);

    let exponent = vec2i((a_bits >> vec2(23)) & vec2(0xff)) - vec2i(b_bits >> vec2(23)) + 126 - vec2i(doubled);
    let normal = (exponent >= vec2i()) & (abs(a) >= vec2(0x1p-126));
    let size = select(vec2i(), (exponent << vec2(23)) + quotient, normal);
    return bitcast<vec2f>(vec2u(size) | (a_bits & vec2(0x80000000)));
  }`;

export function quadsOf(image: QuadImage['image']): QuadImage {
  return { image, whole: image.channels % 4 === 0 };
}

/** About the most pixels or samples that a box's bins visit, on average. */
export function visitsOf({ x, y, samplingRatio = 0 }: RoiPoolParams & { samplingRatio?: number }): number {
  return samplingRatio ** 2 || (x.height / y.height + 2) * (x.width / y.width + 2);
}

/** `source` gives `fn each_bin(bin: Bin)`, which takes as long as `work` multiply-adds. Pairs are (row, column). */
export function forEachBin(
  { x, y, spatialScale }: RoiPoolParams,
  { inputs }: Slots,
  work: number,
  source: Source,
): Shader {
  const quads = Math.ceil(y.channels / 4);
  const bins = y.height * y.width;
  const uniforms = {
    size: [x.height, x.width],
    bins: [y.height, y.width],
    images: x.batch,
    channels: x.channels,
    scale: floatBits(spatialScale),
  };
  return forEach(
    y.batch * bins * quads,
    work,
    wgsl`${{ uniforms }}${reader(inputs.rois)}${EXACT_ARITHMETIC}${source}
    // The corners are scaled. A void box is not valid.
    struct Bin { roi: u32, index: u32, at: vec2u, channel: u32, valid: bool, image: u32, start: vec2f, end: vec2f }

    fn each(thread: u32) {
      let bins = u.bins.x * u.bins.y;
      let quads = (u.channels + 3) / 4;
      let roi = thread / (bins * quads);
      let index = thread ${y.layout === 'NHWC' && '/ quads'} % bins;
      let quad = thread ${y.layout === 'NCHW' && '/ bins'} % quads;
      let image = rois_at(5 * roi);
      let start = rounded(vec2(rois_at(5 * roi + 2), rois_at(5 * roi + 1)) * bitcast<f32>(u.scale));
      let end = rounded(vec2(rois_at(5 * roi + 4), rois_at(5 * roi + 3)) * bitcast<f32>(u.scale));
      let near = all((bitcast<vec4u>(vec4(start, end)) & vec4(0x7fffffff)) <= vec4(bitcast<u32>(0x1p24f)));
      let batch = u32(max(image, 0));
      let valid = near && !is_nan(vec4(image)).x && image > -1 && batch < u.images;
      let at = vec2(index / u.bins.y, index % u.bins.y);
      each_bin(Bin(roi, index, at, 4 * quad, valid, batch, start, end));
    }`,
  );
}
