/** What WGSL leaves to the driver (NaN, infinities, subnormals, conversions), done on the bits. Every shader has these. */
export const FLOATS: string = `
  // A shader may assume that there is no NaN, so only the bits can tell.
  fn is_nan(value: vec4f) -> vec4<bool> {
    return (bitcast<vec4u>(value) & vec4(0x7fffffff)) > vec4(0x7f800000);
  }

  // From floats' bits to integers in the same order, and back. Both zeros give 0, and NaN lies beyond the infinities.
  fn ordered(bits: vec4i) -> vec4i {
    return select(bits, -(bits & vec4(0x7fffffff)), bits < vec4i());
  }

  // From the float16 in the low 16 bits. WGSL's own packing functions may flush subnormals, round either way and make
  // anything of an overflow.
  fn widen(half: u32) -> f32 {
    let size = half & 0x7fff;
    let normal = (size << 13) + select(112u << 23, 224u << 23, size >= 0x7c00);
    return bitcast<f32>(select(normal, bitcast<u32>(f32(size) * 0x1p-24), size < 0x400) | ((half & 0x8000) << 16));
  }

  // To the nearest float16, ties to even.
  fn narrow(value: f32) -> u32 {
    let size = bitcast<u32>(value) & 0x7fffffff;
    var half = min((size - (112u << 23) + 0xfff + ((size >> 13) & 1)) >> 13, 0x7c00);
    if (size < (113u << 23)) { half = u32(round(abs(value) * 0x1p24)); }
    return select(half, 0x7e00, size > 0x7f800000) | ((bitcast<u32>(value) >> 16) & 0x8000);
  }`;

/** For a uniform that the shader reads as a float. */
export function floatBits(value: number): number {
  return new Uint32Array(Float32Array.of(value).buffer)[0];
}
