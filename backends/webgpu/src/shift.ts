/** The temporal shift and its streaming step. A frame is lines that each hold all channels: its pixels, or one. */

import type { Image } from '@visionops/core/operator';
import type { TemporalShiftParams, TemporalShiftStepParams } from '@visionops/temporal-shift';
import type { Step } from './runtime/kernel.js';
import { fill } from './wgsl/fill.js';
import { wgsl } from './wgsl/shader.js';
import { reader, type Slot, type Slots } from './wgsl/tensors.js';

function channelLength({ layout, height, width }: Image): number {
  return layout === 'NCHW' ? height * width : 1;
}

export function shift(
  { x, segments, firstEnd, secondEnd, direction }: TemporalShiftParams,
  input: Slot,
  output: Slot,
): Step[] {
  const ends = [firstEnd, secondEnd, x.channels, 0].map((channels) => channels * channelLength(x));
  const source = wgsl`${reader(input)}${{ uniforms: { ends, segments, direction, frame: x.batchStride } }}
    fn value_at(i: u32) -> f32 {
      let along = i % u.ends.z;
      let step = select(select(0, 0 - u.direction, along < u.ends.y), u.direction, along < u.ends.x);
      if (i / u.frame % u.segments + step >= u.segments) { return 0; }
      return ${input.name}_at(i + step * u.frame);
    }`;
  return [fill(output, source)];
}

export function shiftStep({ x, cache }: TemporalShiftStepParams, { inputs, outputs }: Slots): Step[] {
  const uniforms = { line: x.channels * channelLength(x), cached: cache.channels * channelLength(x) };
  const frame = wgsl`${reader(inputs.x)}${reader(inputs.cache)}${{ uniforms }}
    fn value_at(i: u32) -> f32 {
      if (i % u.line < u.cached) { return cache_at(i / u.line * u.cached + i % u.line); }
      return x_at(i);
    }`;
  const kept = wgsl`${reader(inputs.x)}${{ uniforms }}
    fn value_at(i: u32) -> f32 { return x_at(i / u.cached * u.line + i % u.cached); }`;
  return [fill(outputs.y, frame), fill(outputs.cache, kept)];
}
