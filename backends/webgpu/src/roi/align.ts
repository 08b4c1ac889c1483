import type { RoiAlignParams } from '@visionops/roi-pooling';
import type { Step } from '../runtime/kernel.js';
import { MAX_UNMERGED_RATIO, MAX_UNSEARCHED, QUAD_WORK } from '../tuning.js';
import { repeat, type Source, wgsl } from '../wgsl/shader.js';
import { quadReader, quadWriter, type Slots } from '../wgsl/tensors.js';
import { forEachBin, quadsOf, visitsOf } from './bins.js';

/**
 * Gives `fn over_samples(bin, given) -> vec4f`, which runs `body` for each sample with its `corners` and their
 * `shares` of the bin's mean, and returns `sum`.
 */
export function overSamples({ aligned, samplingRatio }: RoiAlignParams, body: string): Source {
  return wgsl`${{ uniforms: { aligned: Number(aligned), ratio: samplingRatio } }}
    struct Samples { start: vec2f, length: vec2f, count: vec2u }

    fn position(samples: Samples, index: vec2u) -> vec2f {
      return samples.start + divide(rounded(rounded(vec2f(index) + 0.5) * samples.length), vec2f(samples.count));
    }

    // How many samples come before they pass a bound, in their own direction.
    fn count_before(samples: Samples, bound: vec2f) -> vec2u {
      var low = vec2u();
      var high = samples.count;
      while (any(low < high)) {
        let middle = (low + high) / 2;
        let before = (position(samples, middle) < bound) != (samples.length < vec2f());
        low = select(low, middle + 1, before & (low < high));
        high = select(middle, high, before);
      }
      return low;
    }

    fn over_samples(bin: Bin, given: vec4f) -> vec4f {
      var sum = vec4f();
      if (!bin.valid || any(u.size == vec2u())) { return sum; }
      let shift = 0.5 * f32(u.aligned);
      let start = rounded(bin.start - shift);
      let size = rounded(rounded(bin.end - shift) - start);
      let length = divide(select(max(size, vec2(1)), size, u.aligned == 1), vec2f(u.bins));
      let count = select(vec2(u.ratio), vec2u(max(ceil(length), vec2f())), u.ratio == 0);
      let samples = Samples(rounded(start + rounded(vec2f(bin.at) * length)), length, count);

      // A huge box must cost no more than the image. The search is generous, and the test below exact.
      var first = vec2u();
      var end = count;
      if (any(count > vec2(${MAX_UNSEARCHED}))) {
        let low = count_before(samples, vec2(-2));
        let high = count_before(samples, vec2f(u.size) * 1.001 + 1);
        first = min(low, high);
        end = max(low, high);
      }
      let share = 1 / (f32(count.x) * f32(count.y));
      for (var i = first.x; i < end.x; i++) {
        var carried = vec4f();
        for (var j = first.y; j < end.y; j++) {
          let at = rounded(position(samples, vec2(i, j)));
          if (any(at < vec2(-1)) || any(at > vec2f(u.size))) { continue; }
          let inside = clamp(at, vec2f(), vec2f(u.size - 1));
          let near = min(vec2u(inside), u.size - 1);
          let far = min(near + 1, u.size - 1);
          let corners = vec4(near.xx, far.xx) * u.size.y + vec4(near.y, far.y, near.y, far.y);
          let fraction = fract(inside);
          let bilinear = vec4(1 - fraction.xx, fraction.xx) * vec2(1 - fraction.y, fraction.y).xyxy;
          let shares = carried + bilinear * share;
          // Crowded samples between the same pixels go as one, since thousands of tiny terms would each be rounded.
          if (u.ratio > ${MAX_UNMERGED_RATIO} && j + 1 < end.y) {
            let next = rounded(position(samples, vec2(i, j + 1))).y;
            if (floor(next) == floor(at.y) && next <= f32(u.size.y)) {
              carried = shares;
              continue;
            }
          }
          carried = vec4f();
          ${body}
        }
      }
      return sum;
    }`;
}

export function align(params: RoiAlignParams, slots: Slots): Step[] {
  const gather = repeat(
    4,
    (i) =>
      `sum += shares[${i}] * x_quad(x_index(bin.image, corners[${i}], bin.channel), u.channels - bin.channel);`,
  );
  const source = wgsl`${quadReader(slots.inputs.x, quadsOf(params.x))}${quadWriter(slots.outputs.y, quadsOf(params.y))}
    ${overSamples(params, gather)}
    fn each_bin(bin: Bin) {
      let i = y_out_index(bin.roi, bin.index, bin.channel);
      y_out_set_quad(i, u.channels - bin.channel, over_samples(bin, vec4f()));
    }`;
  return [forEachBin(params, slots, 4 * QUAD_WORK * visitsOf(params), source)];
}
