import type { RoiPoolParams } from '@visionops/roi-pooling';
import type { Step } from '../runtime/kernel.js';
import { QUAD_WORK } from '../tuning.js';
import { wgsl } from '../wgsl/shader.js';
import { quadReader, quadWriter, type Slots } from '../wgsl/tensors.js';
import { forEachBin, quadsOf, visitsOf } from './bins.js';

export function pool(params: RoiPoolParams, slots: Slots): Step[] {
  const { y, argmax } = slots.outputs;
  const bins = quadsOf(params.y);
  const source = wgsl`${quadReader(slots.inputs.x, quadsOf(params.x))}
    ${quadWriter(y, bins)}${argmax && quadWriter(argmax, bins)}
    fn round_half_away(value: vec2f) -> vec2i {
      let whole = trunc(value);
      return vec2i(whole) + vec2i(sign(value)) * vec2i(abs(value - whole) >= vec2(0.5));
    }

    fn each_bin(bin: Bin) {
      let start = round_half_away(bin.start);
      let length = divide(vec2f(max(round_half_away(bin.end) - start + 1, vec2(1))), vec2f(u.bins));
      let first = vec2u(clamp(start + vec2i(floor(vec2f(bin.at) * length)), vec2i(), vec2i(u.size)));
      let end = vec2u(clamp(start + vec2i(ceil(vec2f(bin.at + 1) * length)), vec2i(), vec2i(u.size)));
      let count = u.channels - bin.channel;
      var best = vec4f();
      var best_pixel = vec4i(-1);
      if (bin.valid && all(first < end)) {
        best = vec4(-0x1.fffffep127f);
        for (var row = first.x; row < end.x; row++) {
          for (var pixel = row * u.size.y + first.y; pixel < row * u.size.y + end.y; pixel++) {
            let value = x_quad(x_index(bin.image, pixel, bin.channel), count);
            // A comparison of floats may flush subnormals.
            let higher = (ordered(bitcast<vec4i>(value)) > ordered(bitcast<vec4i>(best))) & !is_nan(value);
            best = select(best, value, higher);
            best_pixel = select(best_pixel, vec4(i32(pixel)), higher);
          }
        }
      }
      let i = y_out_index(bin.roi, bin.index, bin.channel);
      y_out_set_quad(i, count, best);
      ${argmax && 'argmax_out_set_quad(i, count, best_pixel);'}
    }`;
  return [forEachBin(params, slots, QUAD_WORK * visitsOf(params), source)];
}
