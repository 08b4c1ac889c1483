/** The integer instructions, and the conversions. WGSL has no int64: that is a vec2u, with the low word first. */

const INT32 = `
  fn i32_truth(a: i32) -> bool { return a != 0; }
  fn i32_eq(a: i32, b: i32) -> i32 { return i32(a == b); }
  fn i32_lt(a: i32, b: i32) -> i32 { return i32(a < b); }
  fn i32_le(a: i32, b: i32) -> i32 { return i32(a <= b); }
  fn i32_min(a: i32, b: i32) -> i32 { return min(a, b); }
  fn i32_max(a: i32, b: i32) -> i32 { return max(a, b); }
  fn i32_div(a: i32, b: i32) -> i32 { return i64_to_i32(i64_div(i32_to_i64(a), i32_to_i64(b))); }
  fn i32_rem(a: i32, b: i32) -> i32 { return select(a - i32_div(a, b) * b, 0, b == 0); }
  fn i32_pow(a: i32, b: i32) -> i32 { return i64_to_i32(i64_pow(i32_to_i64(a), i32_to_i64(b))); }`;

const INT64 = `
  fn is_negative(a: vec2u) -> bool { return a.y >= 0x80000000; }
  fn is_below(a: vec2u, b: vec2u) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }
  fn is_less(a: vec2u, b: vec2u) -> bool { return is_below(a ^ vec2(0, 0x80000000), b ^ vec2(0, 0x80000000)); }
  fn doubled(a: vec2u) -> vec2u { return i64_add(a, a); }

  fn i64_truth(a: vec2u) -> bool { return (a.x | a.y) != 0; }
  fn i64_eq(a: vec2u, b: vec2u) -> vec2u { return vec2(u32(all(a == b)), 0); }
  fn i64_lt(a: vec2u, b: vec2u) -> vec2u { return vec2(u32(is_less(a, b)), 0); }
  fn i64_le(a: vec2u, b: vec2u) -> vec2u { return vec2(u32(!is_less(b, a)), 0); }
  fn i64_min(a: vec2u, b: vec2u) -> vec2u { return select(a, b, is_less(b, a)); }
  fn i64_max(a: vec2u, b: vec2u) -> vec2u { return select(a, b, is_less(a, b)); }
  fn i64_add(a: vec2u, b: vec2u) -> vec2u { return a + b + vec2(0, u32(a.x + b.x < a.x)); }
  fn i64_sub(a: vec2u, b: vec2u) -> vec2u { return a - b - vec2(0, u32(a.x < b.x)); }
  fn i64_neg(a: vec2u) -> vec2u { return i64_sub(vec2u(), a); }
  fn i64_abs(a: vec2u) -> vec2u { return select(a, i64_neg(a), is_negative(a)); }

  fn i64_mul(a: vec2u, b: vec2u) -> vec2u {
    let products = vec2(a.x & 0xffff, a.x >> 16).xxyy * vec2(b.x & 0xffff, b.x >> 16).xyxy;
    let middle = (products.x >> 16) + (products.y & 0xffff) + (products.z & 0xffff);
    let carried = products.w + (products.y >> 16) + (products.z >> 16) + (middle >> 16);
    return vec2(a.x * b.x, carried + a.x * b.y + a.y * b.x);
  }

  fn divide_sizes(a: vec2u, b: vec2u) -> vec2u {
    if ((a.y | b.y) == 0) { return vec2(a.x / b.x, 0); }
    var quotient = a;
    var rest = vec2u();
    for (var bit = 0; bit < 64; bit++) {
      rest = doubled(rest) | vec2(quotient.y >> 31, 0);
      quotient = doubled(quotient);
      if (!is_below(rest, b)) {
        rest = i64_sub(rest, b);
        quotient.x++;
      }
    }
    return quotient;
  }

  fn i64_div(a: vec2u, b: vec2u) -> vec2u {
    if (!i64_truth(b)) { return b; }
    let size = divide_sizes(i64_abs(a), i64_abs(b));
    return select(size, i64_neg(size), is_negative(a ^ b));
  }

  fn i64_rem(a: vec2u, b: vec2u) -> vec2u { return select(b, i64_sub(a, i64_mul(i64_div(a, b), b)), i64_truth(b)); }

  // A negative power is a fraction, which truncates to 0 unless the base is 1 or -1.
  fn i64_pow(a: vec2u, b: vec2u) -> vec2u {
    if (is_negative(b) && any(i64_abs(a) != vec2(1, 0))) { return vec2u(); }
    var product = vec2u(1, 0);
    var square = a;
    for (var left = b; i64_truth(left); left = vec2((left.x >> 1) | (left.y << 31), left.y >> 1)) {
      if (left.x % 2 == 1) { product = i64_mul(product, square); }
      square = i64_mul(square, square);
    }
    return product;
  }`;

const CONVERSIONS = `
  fn i32_to_f32(a: i32) -> f32 { return f32(a); }
  fn i32_to_i64(a: i32) -> vec2u { return bitcast<vec2u>(vec2(a, a >> 31)); }
  fn i64_to_i32(a: vec2u) -> i32 { return bitcast<i32>(a.x); }

  // The top 32 bits, with a sticky bit for the rest, round as the whole would.
  fn i64_to_f32(a: vec2u) -> f32 {
    let size = i64_abs(a);
    let zeros = countLeadingZeros(size.y);
    let top = (size.y << zeros) | ((size.x >> 1) >> (31 - zeros)) | u32((size.x << zeros) != 0);
    let value = select(f32(top) * from_bits((159 - zeros) << 23), f32(size.x), size.y == 0);
    return select(value, -value, is_negative(a));
  }

  // These truncate and saturate, and NaN gives 0.
  fn f32_to_i32(a: f32) -> i32 {
    let most = bitcast<i32>(0x7fffffff + (bitcast<u32>(a) >> 31));
    return select(select(most, i32(a), size_bits(a) < bitcast<u32>(0x1p31f)), 0, not_a_number(a));
  }

  fn f32_to_i64(a: f32) -> vec2u {
    if (not_a_number(a)) { return vec2u(); }
    let below_zero = order(a) < 0;
    if (size_bits(a) >= bitcast<u32>(0x1p63f)) { return i64_add(vec2(0xffffffff, 0x7fffffff), vec2(u32(below_zero), 0)); }
    let high = trunc(abs(a) * 0x1p-32);
    let size = vec2(u32(abs(a) - high * 0x1p32), u32(high));
    return select(size, i64_neg(size), below_zero);
  }`;

export const INTEGER_FUNCTIONS: string = INT32 + INT64 + CONVERSIONS;
