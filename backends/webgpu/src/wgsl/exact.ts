/** Arithmetic that rounds as a CPU's, for results that are then compared, truncated or used as an index. */

export const ROUNDED: string = `
  // The compiler cannot know that this changes nothing, so it fuses no operation across it.
  fn rounded(value: vec2f) -> vec2f { return bitcast<vec2f>(bitcast<vec2u>(value) ^ u.piece.ww); }`;

export const DIVIDE: string = `
  // WGSL's division may be off by 2.5 places. This corrects it by the integer remainder.
  fn f32_div(a: f32, b: f32) -> f32 {
    let bits = bitcast<vec2u>(vec2(a, b));
    let exponents = (bits >> vec2(23)) & vec2(0xff);
    let mantissas = (bits & vec2(0x7fffff)) | vec2(0x800000);
    let doubled = u32(mantissas.x < mantissas.y);
    let dividend = mantissas.x << doubled;
    let divisor = i32(mantissas.y);

    let inverse = 1 / f32(divisor);
    let guess = i32(f32(dividend) * inverse * 0x1p23);
    let error = bitcast<i32>(dividend << 23) - guess * divisor;
    let correction = i32(round(f32(error) * inverse));
    let rest = 2 * (error - correction * divisor);
    let quotient = guess + correction + i32(rest > divisor) - i32(-rest > divisor);

    let exponent = exponents.x - exponents.y + 127 - doubled;
    let exact = (((exponent - 1) << 23) + u32(quotient)) | ((bits.x ^ bits.y) & 0x80000000);
    let all_normal = all(vec3(exponents, exponent) - 1 < vec3(254));
    return select(a / b, bitcast<f32>(exact), all_normal);
  }`;
