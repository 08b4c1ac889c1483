/**
 * The float instructions. WGSL's own functions are too loose (`sin` may be off by 2^-11, and `log` near 1 by any share),
 * and mean nothing on NaN or an infinity. These hold about 1e-6 of each result, and decide by the bits.
 */
import { DIVIDE, ROUNDED } from '../wgsl/exact.js';

const BITS = `
  // The uniform is 0. It hides an infinity or NaN from compilers that refuse one, or assume that it is never used.
  fn from_bits(bits: u32) -> f32 { return bitcast<f32>(bits ^ u.piece.w); }
  fn size_bits(a: f32) -> u32 { return bitcast<u32>(a) & 0x7fffffff; }
  fn with_sign_of(size: f32, a: f32) -> f32 { return from_bits(size_bits(size) | (bitcast<u32>(a) & 0x80000000)); }
  fn not_a_number(a: f32) -> bool { return is_nan(vec4(a)).x; }
  fn is_finite(a: f32) -> bool { return size_bits(a) < 0x7f800000; }
  fn order(a: f32) -> i32 { return ordered(vec4(bitcast<i32>(a))).x; }
  fn comparable(a: f32, b: f32) -> bool { return max(size_bits(a), size_bits(b)) <= 0x7f800000; }

  // a * 2^n, for n from -252 to 254.
  fn times_power(a: f32, n: i32) -> f32 {
    let half = n >> 1;
    return f32_mul(a, from_bits(u32(half + 127) << 23)) * from_bits(u32(n - half + 127) << 23);
  }

  // A finite size is mantissa * 2^exponent, with a mantissa from 2^23 up to 2^24. So is a subnormal one.
  struct Parts { mantissa: u32, exponent: i32 }
  fn parts_of(a: f32) -> Parts {
    let size = size_bits(a);
    let shift = max(countLeadingZeros(size), 8) - 8;
    return Parts(((size << shift) & 0x7fffff) | 0x800000, i32(max(size >> 23, 1) - shift) - 150);
  }`;

/** Each result is rounded. A compiler is otherwise free to fuse a product with a sum, or to take (a + b) - a for b. */
const ARITHMETIC = `
  fn f32_add(a: f32, b: f32) -> f32 { return rounded(vec2(a + b)).x; }
  fn f32_sub(a: f32, b: f32) -> f32 { return rounded(vec2(a - b)).x; }
  fn f32_mul(a: f32, b: f32) -> f32 { return rounded(vec2(a * b)).x; }`;

const COMPARISONS = `
  fn f32_truth(a: f32) -> bool { return size_bits(a) != 0; }
  fn f32_eq(a: f32, b: f32) -> f32 { return f32(comparable(a, b) & (order(a) == order(b))); }
  fn f32_lt(a: f32, b: f32) -> f32 { return f32(comparable(a, b) & (order(a) < order(b))); }
  fn f32_le(a: f32, b: f32) -> f32 { return f32(comparable(a, b) & (order(a) <= order(b))); }
  fn f32_min(a: f32, b: f32) -> f32 { return select(a, b, not_a_number(b) | (!not_a_number(a) & (order(b) < order(a)))); }
  fn f32_max(a: f32, b: f32) -> f32 { return select(a, b, not_a_number(b) | (!not_a_number(a) & (order(b) > order(a)))); }`;

const ROUNDINGS = `
  // A GPU may take a subnormal for 0.
  fn f32_floor(a: f32) -> f32 { return select(floor(a), -1, bitcast<u32>(a) - 0x80000001 < 0x7fffff); }
  fn f32_ceil(a: f32) -> f32 { return select(ceil(a), 1, bitcast<u32>(a) - 1 < 0x7fffff); }

  // Long division of the mantissas, 8 bits at a time.
  fn f32_rem(a: f32, b: f32) -> f32 {
    if (!is_finite(a) || not_a_number(b) || size_bits(b) == 0) { return from_bits(0x7fc00000); }
    if (size_bits(a) < size_bits(b)) { return a; }
    let dividend = parts_of(a);
    let divisor = parts_of(b);
    var rest = dividend.mantissa % divisor.mantissa;
    for (var left = dividend.exponent - divisor.exponent; left > 0; left -= 8) {
      rest = (rest << u32(min(left, 8))) % divisor.mantissa;
    }
    return with_sign_of(times_power(f32(rest), divisor.exponent), a);
  }`;

const EXPONENTIALS = `
  // ln 2 comes in two parts, and the first is short enough for its product with n to be exact.
  fn f32_exp(a: f32) -> f32 {
    let near = with_sign_of(from_bits(min(size_bits(a), bitcast<u32>(110f))), a);
    let n = round(near * 1.442695041);
    let rest = f32_sub(near, n * 0.693359375) + n * 2.12194440e-4;
    return select(times_power(exp(rest), i32(n)), a, not_a_number(a));
  }

  fn f32_expm1(a: f32) -> f32 {
    let tail = 1 / 24. + a * (1 / 120. + a * (1 / 720. + a * (1 / 5040. + a / 40320)));
    return select(f32_exp(a) - 1, a + a * a * (0.5 + a * (1 / 6. + a * tail)), size_bits(a) < bitcast<u32>(0.5f));
  }

  fn f32_sigmoid(a: f32) -> f32 {
    let small = f32_exp(-abs(a));
    return select(1, small, order(a) < 0) / (1 + small);
  }

  fn f32_tanh(a: f32) -> f32 {
    let grown = f32_expm1(2 * abs(a));
    let is_one = !not_a_number(a) & (size_bits(a) > bitcast<u32>(9.1f));
    return with_sign_of(select(grown / (grown + 2), 1, is_one), a);
  }

  // Its Taylor series near 0, and elsewhere formula 7.1.26 of Abramowitz and Stegun.
  fn f32_erf(a: f32) -> f32 {
    let s = a * a;
    let near = 1.128379167 * a * (1 - s * (1 / 3. - s * (0.1 - s * (1 / 42. - s * (1 / 216. - s / 1320)))));
    let t = 1 / (1 + 0.3275911 * min(abs(a), 5));
    let tail = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
    let far = with_sign_of(1 - tail * exp(-min(s, 25)), a);
    return select(far, near, not_a_number(a) | (size_bits(a) < bitcast<u32>(0.5f)));
  }`;

const LOGARITHMS = `
  // log((1 + s) / (1 - s)), for s up to 0.18.
  fn log_series(s: f32) -> f32 {
    let q = s * s;
    return 2 * s * (1 + q * (1 / 3. + q * (0.2 + q * (1 / 7. + q / 9))));
  }

  // The logarithm of a finite size is x * ln 2 + y, where x is whole and y is at most half of ln 2.
  fn log_parts(a: f32) -> vec2f {
    let parts = parts_of(a);
    let is_high = parts.mantissa > 0xb504f3;
    let m = f32(parts.mantissa) * select(0x1p-23f, 0x1p-24f, is_high);
    return vec2(f32(parts.exponent + 23 + i32(is_high)), log_series((m - 1) / (m + 1)));
  }

  fn f32_log(a: f32) -> f32 {
    if (size_bits(a) == 0) { return from_bits(0xff800000); }
    if (order(a) < 0) { return from_bits(0x7fc00000); }
    return select(a, dot(log_parts(a), vec2(0.693147181, 1)), is_finite(a));
  }

  fn f32_log1p(a: f32) -> f32 {
    return select(f32_log(1 + a), log_series(a / (2 + a)), size_bits(a) < bitcast<u32>(0.29f));
  }

  // A subnormal is scaled up first, since a GPU may take it for 0.
  fn f32_sqrt(a: f32) -> f32 {
    if (order(a) < 0) { return from_bits(0x7fc00000); }
    if (size_bits(a) < 0x800000) { return with_sign_of(sqrt(f32(2 * size_bits(a))) * 0x1p-75, a); }
    return select(a, sqrt(a), is_finite(a));
  }

  // |a| to the power b, where neither is NaN.
  fn power_of_size(a: f32, b: f32) -> f32 {
    let extreme = from_bits(select(0, 0x7f800000u, (size_bits(a) > 0x3f800000) == (order(b) > 0)));
    if (size_bits(a) == 0x3f800000) { return 1; }
    if (size_bits(a) == 0 || !is_finite(a) || !is_finite(b)) { return extreme; }
    let logarithm = log_parts(a) * vec2(1, 1.442695041);
    let n = round(b * (logarithm.x + logarithm.y));
    if (size_bits(n) > bitcast<u32>(200f)) { return extreme; }
    // The upper half of b times the whole part is exact, so the large terms cancel with no error.
    let upper = from_bits(bitcast<u32>(b) & 0xfffff000);
    let exact = rounded(vec2(upper * logarithm.x - n, b - upper));
    return times_power(exp2(exact.x + exact.y * logarithm.x + b * logarithm.y), i32(n));
  }

  fn f32_pow(a: f32, b: f32) -> f32 {
    if (size_bits(b) == 0 || bitcast<u32>(a) == 0x3f800000) { return 1; }
    if (!comparable(a, b)) { return from_bits(0x7fc00000); }
    let is_whole = !is_finite(b) || order(trunc(b)) == order(b);
    // Small powers are products, so that those of whole numbers are exact.
    if (is_whole && order(b) > 0 && order(b) <= order(8)) {
      var product = a;
      for (var i = 1; i < i32(b); i++) { product *= a; }
      return product;
    }
    if (!is_whole && order(a) < 0 && is_finite(a)) { return from_bits(0x7fc00000); }
    let is_odd = is_whole && size_bits(b) < bitcast<u32>(0x1p24f) && i32(b) % 2 != 0;
    return with_sign_of(power_of_size(a, b), select(1, a, is_odd));
  }`;

const TRIGONOMETRY = `
  // Payne and Hanek's reduction: the mantissa times the 64 bits of 1 / (2 pi) that decide the fraction of a turn.
  fn turns_of(a: f32) -> vec2u {
    var table = array(0u, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410);
    let parts = parts_of(a);
    let first = u32(parts.exponent + 32);
    let words = vec3(table[first / 32 + 2], table[first / 32 + 1], table[first / 32]);
    let window = (words.yz << vec2(first % 32)) | ((words.xy >> vec2(1)) >> vec2(31 - first % 32));
    return i64_mul(window, vec2(parts.mantissa, 0));
  }

  // The sine of |a| and some quarter turns.
  fn sine_of_size(a: f32, quarters: u32) -> f32 {
    if (!is_finite(a)) { return from_bits(0x7fc00000); }
    var angle = abs(a);
    var quadrant = quarters;
    if (angle > 0.75) {
      let turns = turns_of(a);
      let nearest = (turns.y + 0x20000000) >> 30;
      quadrant += nearest;
      angle = i64_to_f32(vec2(turns.x, turns.y - (nearest << 30))) * (6.283185307 * 0x1p-64);
    }
    let s = angle * angle;
    let sine = angle * (1 - s * (1 / 6. - s * (1 / 120. - s * (1 / 5040. - s / 362880))));
    let cosine = 1 - s * (0.5 - s * (1 / 24. - s * (1 / 720. - s / 40320)));
    return select(sine, cosine, quadrant % 2 == 1) * select(1f, -1f, quadrant % 4 > 1);
  }

  fn f32_sin(a: f32) -> f32 { return sine_of_size(a, 0) * with_sign_of(1, a); }
  fn f32_cos(a: f32) -> f32 { return sine_of_size(a, 1); }`;

export const FLOAT_FUNCTIONS: string = [
  ROUNDED,
  DIVIDE,
  BITS,
  ARITHMETIC,
  COMPARISONS,
  ROUNDINGS,
  EXPONENTIALS,
  LOGARITHMS,
  TRIGONOMETRY,
].join('');
