// The elementary functions of a vector, each good to a few units in the last place of its own result.
#pragma once

#include <limits>

#include "simd.h"

namespace visionops::VISIONOPS_ISA {

template <typename V>
using BitsOf = Vec<std::make_unsigned_t<Signed<Element<V>>>, kLanesOf<V>>;

template <typename V>
constexpr auto kSignBit = Element<BitsOf<V>>{1} << (8 * sizeof(Element<V>) - 1);

// For what has no vector form.
template <typename Function, typename V, typename... More>
ALWAYS_INLINE V lane_by_lane(const Function& function, V first, More... more) {
  V result;
  for (int i = 0; i < kLanesOf<V>; ++i) result[i] = function(first[i], more[i]...);
  return result;
}

// The sum of coefficient(k) * x^k for k below Terms, by Horner's rule.
template <int Terms, auto coefficient, typename V>
ALWAYS_INLINE V polynomial(V x) {
  static constexpr auto kCoefficients = [] {
    std::array<Element<V>, Terms> all{};
    for (int k = 0; k < Terms; ++k) all[k] = coefficient(k);
    return all;
  }();
  V sum = splat<V>(kCoefficients[Terms - 1]);
  UNROLLED for (int k = Terms - 2; k >= 0; --k) sum = mul_add(sum, x, splat<V>(kCoefficients[k]));
  return sum;
}

constexpr double factorial(int n) { return n > 1 ? n * factorial(n - 1) : 1; }

template <typename V>
ALWAYS_INLINE V magnitude(V x) {
  return std::bit_cast<V>(std::bit_cast<BitsOf<V>>(x) & ~kSignBit<V>);
}

// `size` must have no sign of its own.
template <typename V>
ALWAYS_INLINE V with_sign_of(V x, V size) {
  return std::bit_cast<V>((std::bit_cast<BitsOf<V>>(x) & kSignBit<V>) | std::bit_cast<BitsOf<V>>(size));
}

// These pass NaN on.
template <typename V>
ALWAYS_INLINE V maximum(V a, V b) {
  return a != a ? a : a > b ? a : b;
}
template <typename V>
ALWAYS_INLINE V minimum(V a, V b) {
  return a != a ? a : a < b ? a : b;
}

template <typename V>
ALWAYS_INLINE V round_to_even(V x) {
  // From here on there are no fractions, so the addition itself rounds.
  constexpr auto kWhole = 1 / std::numeric_limits<Element<V>>::epsilon();
  const V size = magnitude(x);
  return size < kWhole ? with_sign_of(x, size + kWhole - kWhole) : x;
}

template <typename V>
ALWAYS_INLINE V round_down(V x) {
  const V nearest = round_to_even(x);
  return nearest > x ? nearest - 1 : nearest;
}

// ln(2) in two parts. The first has few bits, so that its product with an exponent is exact.
constexpr double kLn2High = 0.693359375, kLn2Low = -2.1219444005469058e-4;

// e^x as 2^n * (1 + fraction), with the fraction from the series of e^r - 1 for |r| <= ln(2) / 2.
template <typename V>
struct SplitExponential {
  using T = Element<V>;
  using Limits = std::numeric_limits<T>;
  static constexpr double kLn2 = kLn2High + kLn2Low;
  // Below the first the result rounds to 0, and above the second it is infinite.
  static constexpr T kLeast = (Limits::min_exponent - Limits::digits - 1) * kLn2;
  static constexpr T kMost = (Limits::max_exponent + 1) * kLn2;
  // Below this the result is lost beside 1.
  static constexpr T kNegligible = -Limits::digits;

  V n, fraction;
  // 2^(n - 1), for an x from kNegligible on. It overflows only where e^x does.
  V half_power;

  // x must lie between kLeast and kMost.
  ALWAYS_INLINE explicit SplitExponential(V x) {
    // Adding this leaves the nearest integer in the low bits, as the exponent field of half its power.
    const V rounder = splat<V>(T{3} / 2 / Limits::epsilon() + (Limits::max_exponent - 2));
    const V rounded = mul_add(static_cast<T>(1 / kLn2), x, rounder);
    n = rounded - rounder;
    half_power = std::bit_cast<V>(std::bit_cast<BitsOf<V>>(rounded) << (Limits::digits - 1));
    const V r = mul_add(static_cast<T>(-kLn2Low), n, mul_add(static_cast<T>(-kLn2High), n, x));
    constexpr auto term = [](int k) { return 1 / factorial(k + 2); };
    fraction = mul_add(r * r, polynomial<(sizeof(T) == 4 ? 6 : 12), term>(r), r);
  }

  ALWAYS_INLINE static SplitExponential from(V x, T least) {
    return SplitExponential(clamp(x, splat<V>(least), splat<V>(kMost)));
  }

  ALWAYS_INLINE V value() const { return scale_by_power_of_two(splat<V>(1) + fraction, n); }
};

template <typename V>
ALWAYS_INLINE V exponential(V x) {
  // An underflow would take a microcode assist, and masked logits are all of that kind.
  const auto vanishes = x < splat<V>(SplitExponential<V>::kLeast);
  return vanishes ? V{} : SplitExponential<V>::from(vanishes ? V{} : x, SplitExponential<V>::kLeast).value();
}

template <typename V>
ALWAYS_INLINE V exponential_minus_one(V x) {
  const auto split = SplitExponential<V>::from(x, SplitExponential<V>::kNegligible);
  return split.n == 0 ? split.fraction : split.value() - splat<V>(1);
}

// The same of min(x, 0), in fewer steps.
template <typename V>
ALWAYS_INLINE V negative_exponential_minus_one(V x) {
  const SplitExponential split(clamp(x, splat<V>(SplitExponential<V>::kNegligible), V{}));
  const V power = split.half_power + split.half_power;
  return mul_add(power, split.fraction, power - splat<V>(1));
}

// numerator * sigmoid(x)
template <typename V>
ALWAYS_INLINE V gated(V numerator, V x) {
  const auto split = SplitExponential<V>::from(-x, SplitExponential<V>::kNegligible);
  const V two = splat<V>(2);
  return numerator / mul_add(split.half_power, mul_add(split.fraction, two, two), splat<V>(1));
}

template <typename V>
ALWAYS_INLINE V sigmoid(V x) {
  return gated(splat<V>(1), x);
}

template <typename V>
ALWAYS_INLINE V hyperbolic_tangent(V x) {
  const V below = negative_exponential_minus_one(splat<V>(-2) * magnitude(x));
  return with_sign_of(x, magnitude(below) / (below + splat<V>(2)));
}

// x = 2^n m with m in [sqrt(1/2), sqrt(2)), and ln(m) = 2 atanh((m - 1) / (m + 1)) by its series.
template <typename V>
ALWAYS_INLINE V logarithm(V x) {
  using T = Element<V>;
  using Limits = std::numeric_limits<T>;
  using Bits = Vec<Signed<T>>;
  constexpr int kFractionBits = Limits::digits - 1;
  const auto is_subnormal = x < Limits::min();
  const Bits bits = std::bit_cast<Bits>(magnitude(is_subnormal ? x * (1 / Limits::epsilon()) : x));
  const Bits exponent =
      (bits - std::bit_cast<Signed<T>>(static_cast<T>(0.7071067811865476))) >> kFractionBits;
  const V m = std::bit_cast<V>(std::bit_cast<BitsOf<V>>(bits) -
                               (std::bit_cast<BitsOf<V>>(exponent) << kFractionBits));
  const V n = __builtin_convertvector(is_subnormal ? exponent - kFractionBits : exponent, V);

  const V s = (m - 1) / (m + 1);
  constexpr auto term = [](int k) { return 2.0 / (2 * k + 1); };
  const V series = s * polynomial<(sizeof(T) == 4 ? 5 : 11), term>(s * s);
  const V result = mul_add(static_cast<T>(kLn2High), n, mul_add(static_cast<T>(kLn2Low), n, series));
  const V special = x == 0 ? splat<V>(-Limits::infinity()) : x < 0 ? splat<V>(Limits::quiet_NaN()) : x;
  return x > 0 ? (x < Limits::infinity() ? result : x) : special;
}

// The quotient makes up for what the sum lost in rounding.
template <typename V>
ALWAYS_INLINE V logarithm_of_one_plus(V x) {
  const V sum = 1 + x;
  const V kept = sum - 1;
  return kept == 0 ? x : logarithm(sum) * (kept == x ? splat<V>(1) : x / kept);
}

template <typename V>
ALWAYS_INLINE V error_function(V x) {
  if constexpr (sizeof(Element<V>) == 8) {
    return lane_by_lane([](double lane) { return std::erf(lane); }, x);
  } else {
    // A minimax fit of erf(x) / x in x^2, by Lawson's iteration. It is within 3e-7 up to where erf rounds
    // to 1.
    constexpr float kSaturated = 3.92f;
    constexpr auto above = [](int k) {
      return std::array{
          1.12837915, 0.190406789, 0.0527487693, 0.00376563163, 2.84883195e-4, 2.05008667e-6}[k];
    };
    constexpr auto below = [](int k) {
      return std::array{1.0, 0.502076364, 0.114109248, 0.014969246, 0.00116253932, 3.80917332e-5}[k];
    };
    const V size = magnitude(x), square = x * x, one = splat<V>(1);
    const V fit = size * polynomial<6, above>(square) / polynomial<6, below>(square);
    return with_sign_of(x, size > splat<V>(kSaturated) ? one : one < fit ? one : fit);
  }
}

// sin(x + Quarters * pi / 2). A float's multiples of pi are taken off in doubles, and the rest goes by its
// series.
template <int Quarters, typename V>
ALWAYS_INLINE V sine(V x) {
  if constexpr (sizeof(Element<V>) == 4) {
    constexpr double kPi = 3.141592653589793;
    // Up to here a double's pi leaves every remainder exact enough.
    constexpr float kMostReduced = 1 << 14;
    if (!any_lane(magnitude(x) > kMostReduced)) {
      using Wide = Vec<double, kLanesOf<V>>;
      const V turns = round_to_even(x * static_cast<float>(1 / kPi) + Quarters * 0.5f);
      const Wide taken = __builtin_convertvector(turns - Quarters * 0.5f, Wide) * kPi;
      const V r = __builtin_convertvector(__builtin_convertvector(x, Wide) - taken, V);
      constexpr auto term = [](int k) { return (k % 2 ? -1 : 1) / factorial(2 * k + 1); };
      const V result = r * polynomial<7, term>(r * r);
      return round_to_even(turns * 0.5f) * 2 == turns ? result : -result;
    }
  }
  return lane_by_lane([](auto lane) { return Quarters ? std::cos(lane) : std::sin(lane); }, x);
}

}  // namespace visionops::VISIONOPS_ISA
