import type { RoiAlignParams, RoiPoolParams } from '@visionops/roi-pooling';
import type { Step } from '../runtime/kernel.js';
import { SCATTER_WORK } from '../tuning.js';
import { emptySum, scattering } from '../wgsl/scatter.js';
import { type Source, wgsl } from '../wgsl/shader.js';
import { indexer, quadReader, type Slots } from '../wgsl/tensors.js';
import { overSamples } from './align.js';
import { forEachBin, quadsOf, visitsOf } from './bins.js';

/** `source` gives `fn each_bin`, and has `dy_quad`, `x_index` and `scatter`, which it calls `scatters` times. */
function scatterBins(params: RoiPoolParams, slots: Slots, scatters: number, source: Source): Step[] {
  if (!slots.outputs.x?.elements) return [];
  const shared = wgsl`${quadReader(slots.inputs.dy, quadsOf(params.y))}${indexer('x', params.x)}${source}`;
  return scattering(slots.outputs.x, (scatter) => [
    forEachBin(params, slots, SCATTER_WORK * scatters, wgsl`${shared}${scatter}`),
  ]);
}

export function poolBackward(params: RoiPoolParams, slots: Slots): Step[] {
  const source = wgsl`${quadReader(slots.inputs.argmax, quadsOf(params.y))}
    fn each_bin(bin: Bin) {
      let count = min(u.channels - bin.channel, 4);
      let i = dy_index(bin.roi, bin.index, bin.channel);
      let amounts = dy_quad(i, count);
      let pixels = bitcast<vec4u>(argmax_quad(i, count));
      for (var lane = 0u; bin.valid && lane < count; lane++) {
        if (pixels[lane] < u.size.x * u.size.y) {
          scatter(x_index(bin.image, pixels[lane], bin.channel + lane), amounts[lane]);
        }
      }
    }`;
  return [...emptySum(slots.outputs.rois), ...scatterBins(params, slots, 4, source)];
}

export function alignBackward(params: RoiAlignParams, slots: Slots): Step[] {
  const scatterCorners = `
    for (var k = 0u; k < 4 * min(u.channels - bin.channel, 4); k++) {
      scatter(x_index(bin.image, corners[k % 4], bin.channel + k / 4), shares[k % 4] * given[k / 4]);
    }`;
  const source = wgsl`${overSamples(params, scatterCorners)}
    fn each_bin(bin: Bin) {
      over_samples(bin, dy_quad(dy_index(bin.roi, bin.index, bin.channel), u.channels - bin.channel));
    }`;
  return scatterBins(params, slots, 16 * visitsOf(params), source);
}
