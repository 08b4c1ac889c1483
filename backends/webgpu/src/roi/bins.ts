/** What the ROI shaders share: a thread for each bin and quad of channels, and box arithmetic that rounds as a CPU's. */
import type { RoiPoolParams } from '@visionops/roi-pooling';
import { DIVIDE, ROUNDED } from '../wgsl/exact.js';
import { floatBits } from '../wgsl/floats.js';
import { forEach, type Shader, type Source, wgsl } from '../wgsl/shader.js';
import { type QuadImage, reader, type Slots } from '../wgsl/tensors.js';

/** Gives `rounded` and `divide`. */
const EXACT_ARITHMETIC = `${ROUNDED}${DIVIDE}
  fn divide(a: vec2f, b: vec2f) -> vec2f { return vec2(f32_div(a.x, b.x), f32_div(a.y, b.y)); }`;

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
