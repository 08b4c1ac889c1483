/** The conversions are defined in float64. These tables give the same results on a backend that has none. */
import type { ChannelConstants } from './options.js';

/** A table has this many entries for each channel in turn. */
export const LEVELS = 256;

const FLOAT32_INFINITY = 0x7f80_0000;

function tableOf(
  { mean, std }: ChannelConstants,
  entry: (level: number, mean: number, std: number) => number,
): Float64Array {
  return new Float64Array(mean.length * LEVELS).map((_, i) => {
    const c = Math.floor(i / LEVELS);
    return entry(i % LEVELS, mean[c], std[c]);
  });
}

/** Each byte's value. */
export function valueTable(constants: ChannelConstants): Float64Array {
  return tableOf(constants, (level, mean, std) => (level / 255 - mean) / std);
}

/** For each byte, the least float32 that gives a greater one. */
export function thresholdTable(constants: ChannelConstants): Float64Array {
  const float = new Float32Array(1);
  const bits = new Int32Array(float.buffer);
  const byte = new Uint8ClampedArray(1);
  /** The floats in their order, with 0 at 0. */
  const floatAt = (rank: number): number => {
    bits[0] = Math.abs(rank);
    return Math.sign(rank) * float[0];
  };
  return tableOf(constants, (level, mean, std) => {
    let [below, above] = [-FLOAT32_INFINITY, FLOAT32_INFINITY];
    while (above - below > 1) {
      const middle = Math.floor((below + above) / 2);
      byte[0] = (floatAt(middle) * std + mean) * 255;
      if (byte[0] > level) above = middle;
      else below = middle;
    }
    return floatAt(above);
  });
}
