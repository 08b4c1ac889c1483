// Elementary functions of vectors, to about their type's precision.
#pragma once

#include <limits>

#include "simd.h"

namespace visionops::VISIONOPS_ISA {

// e^x = 2^n e^r with |r| <= ln(2) / 2, and e^r by its series. It overflows and underflows where the type
// does.
template <typename V>
V exponential(V x) {
  using T = Element<V>;
  using Limits = std::numeric_limits<T>;
  using Bits = Vec<std::make_unsigned_t<Signed<T>>, kLanesOf<V>>;
  constexpr int kBias = Limits::max_exponent - 1;
  // The next term is below half of the last place.
  constexpr int kTerms = sizeof(T) == 4 ? 7 : 13;
  constexpr T kLn2 = 0.6931471805599453;
  // ln(2) in two parts, the first so short that its product with n is exact (Cody and Waite).
  constexpr T kLn2High = 0.693359375;
  constexpr T kLn2Low = -2.1219444005469058e-4;
  // Adding this leaves the nearest integer in the low bits.
  constexpr T kRounder = T{3} / 2 / Limits::epsilon();

  // Past these, the result is zero or infinity anyway.
  x = clamp(x, splat<V>(-(kBias + Limits::digits + 1) * kLn2), splat<V>((kBias + 2) * kLn2));
  const V n = (x * (1 / kLn2) + kRounder) - kRounder;
  const V r = x - n * kLn2High - n * kLn2Low;
  V series = splat<V>(1);
  UNROLLED for (int term = kTerms; term > 0; --term) series = mul_add(series, r * (T{1} / term), splat<V>(1));

  // 2^n itself can be out of range when the result is not, so it is applied in halves.
  const auto power_of_two = [](V whole) {
    return std::bit_cast<V>((std::bit_cast<Bits>(whole + kRounder) + kBias) << (Limits::digits - 1));
  };
  const V half = (n * T{0.5} + kRounder) - kRounder;
  return series * power_of_two(half) * power_of_two(n - half);
}

}  // namespace visionops::VISIONOPS_ISA
