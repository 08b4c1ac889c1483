// What a program's operations mean in each domain.
#pragma once

#include <concepts>

#include "../../interface/primitives/elements.h"
#include "../activations.cuh"
#include "addon/native/primitives/op.h"

namespace visionops::cuda {

// Integers go by way of the unsigned types, where wrapping is defined.
template <typename T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, BitsOf<T>, T>;

template <typename T>
DEVICE T plus(T a, T b) {
  return static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b);
}

template <typename T>
DEVICE T minus(T a, T b) {
  return static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b);
}

template <typename T>
DEVICE T negated(T a) {
  return -static_cast<Wrapping<T>>(a);
}

// It is rounded, and never fused with a sum.
template <typename T>
DEVICE T times(T a, T b) {
  if constexpr (std::is_same_v<T, float>) {
    return __fmul_rn(a, b);
  } else if constexpr (std::is_same_v<T, double>) {
    return __dmul_rn(a, b);
  } else {
    return static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b);
  }
}

// These two pass NaN on.
template <typename T>
DEVICE T lesser(T a, T b) {
  return b < a || b != b ? b : a;
}

template <typename T>
DEVICE T greater(T a, T b) {
  return b > a || b != b ? b : a;
}

template <typename T>
DEVICE T identity_of(Op reduction) {
  using Limits = std::numeric_limits<T>;
  constexpr T kHighest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  constexpr T kLowest = Limits::has_infinity ? -Limits::infinity() : Limits::min();
  if (reduction == Op::kAmin) return kHighest;
  return reduction == Op::kAmax ? kLowest : reduction == Op::kProd;
}

template <typename T>
DEVICE T join(Op reduction, T a, T b) {
  if (reduction == Op::kAmin) return lesser(a, b);
  if (reduction == Op::kAmax) return greater(a, b);
  return reduction == Op::kProd ? times(a, b) : plus(a, b);
}

// A negative power is a fraction, which truncates to 0 unless the base is 1 or -1.
template <typename T>
DEVICE T integer_power(T base, T exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  T power = 1;
  ROLLED for (auto bits = static_cast<Wrapping<T>>(exponent); bits > 0; bits /= 2) {
    if (bits % 2) power = times(power, base);
    base = times(base, base);
  }
  return power;
}

// Calls apply(function of three scalars) for an operation that is short, or common in float32 networks.
template <typename T, typename Apply>
DEVICE bool with_unrolled(Op op, const Apply& apply) {
  switch (op) {
    case Op::kSpread:
      return apply([](T a, T, T) { return a; });
    case Op::kNeg:
      return apply([](T a, T, T) { return negated(a); });
    case Op::kAbs:
      return apply([](T a, T, T) { return a <= 0 ? minus<T>(0, a) : a; });
    case Op::kAdd:
      return apply([](T a, T b, T) { return plus(a, b); });
    case Op::kSub:
      return apply([](T a, T b, T) { return minus(a, b); });
    case Op::kMul:
      return apply([](T a, T b, T) { return times(a, b); });
    case Op::kMulAdd:
      return apply([](T a, T b, T c) { return plus(times(a, b), c); });
    case Op::kMin:
      return apply([](T a, T b, T) { return lesser(a, b); });
    case Op::kMax:
      return apply([](T a, T b, T) { return greater(a, b); });
    case Op::kClamp:
      return apply([](T a, T low, T high) { return minimum(maximum(a, low), high); });
    case Op::kEq:
      return apply([](T a, T b, T) -> T { return a == b; });
    case Op::kLt:
      return apply([](T a, T b, T) -> T { return a < b; });
    case Op::kLe:
      return apply([](T a, T b, T) -> T { return a <= b; });
    case Op::kSelect:
      return apply([](T a, T b, T c) { return a == 0 ? c : b; });
    case Op::kLeaky:
      return apply([](T a, T slope, T) { return a > 0 ? a : times(a, slope); });
    default:
      break;
  }
  if constexpr (std::is_same_v<T, float>) {
    if (op == Op::kExp) return apply([](T a, T, T) { return exp(a); });
    if (op == Op::kDiv) return apply([](T a, T b, T) { return a / b; });
    if (op == Op::kSigmoid) return apply([](T a, T, T) { return sigmoid(a); });
    if (op == Op::kSilu) return apply([](T a, T, T) { return a * sigmoid(a); });
    if (op == Op::kGelu) return apply([](T a, T, T) { return a * normal_cdf(a); });
    if (op == Op::kHardSwish) return apply([](T a, T b, T c) { return a * hard_sigmoid(a, b, c); });
  }
  return false;
}

// The other operations, each of which is compiled once and not for every lane.
template <std::floating_point T>
DEVICE T compute_rolled(Op op, T a, T b, T c) {
  switch (op) {
    case Op::kSqrt:
      return sqrt(a);
    case Op::kExp:
      return exp(a);
    case Op::kExpm1:
      return expm1(a);
    case Op::kLog:
      return log(a);
    case Op::kLog1p:
      return log1p(a);
    case Op::kSin:
    case Op::kCos: {
      T sine, cosine;
      if constexpr (std::is_same_v<T, float>) {
        sincosf(a, &sine, &cosine);
      } else {
        sincos(a, &sine, &cosine);
      }
      return op == Op::kSin ? sine : cosine;
    }
    case Op::kTanh:
      return tanh(a);
    case Op::kErf:
      return erf(a);
    case Op::kSigmoid:
    case Op::kSilu:
      return (op == Op::kSilu ? a : 1) * sigmoid(a);
    case Op::kGelu:
      return a * normal_cdf(a);
    case Op::kHardSigmoid:
    case Op::kHardSwish:
      return (op == Op::kHardSwish ? a : 1) * hard_sigmoid(a, b, c);
    case Op::kElu:
      return a > 0 ? a * b : expm1(a) * c;
    case Op::kFloor:
      return floor(a);
    case Op::kCeil:
      return ceil(a);
    case Op::kRound:
      return rint(a);
    case Op::kTrunc:
      return trunc(a);
    case Op::kDiv:
      return a / b;
    case Op::kRem:
      return fmod(a, b);
    default:
      DEBUG_ASSERT(op == Op::kPow);
      return pow(a, b);
  }
}

template <std::integral T>
DEVICE T compute_rolled(Op op, T a, T b, T) {
  if (op == Op::kPow) return integer_power(a, b);
  // The roundings.
  if (op != Op::kDiv && op != Op::kRem) return a;
  if (b == 0) return 0;
  const T quotient = b == -1 ? negated(a) : a / b;
  return op == Op::kDiv ? quotient : minus(a, times(quotient, b));
}

template <typename T>
DEVICE Quad<T> compute(Op op, Quad<T> a, Quad<T> b, Quad<T> c) {
  const auto apply = [&](const auto& function) {
    UNROLLED for (int i = 0; i < 4; ++i) a[i] = function(a[i], b[i], c[i]);
    return true;
  };
  if (with_unrolled<T>(op, apply)) return a;
  // Registers can only be indexed by constants, so the lanes take turns at being the first.
  ROLLED for (int turn = 0; turn < 4; ++turn) {
    a.shift_in(compute_rolled(op, a[0], b[0], c[0]));
    b.shift_in(0);
    c.shift_in(0);
  }
  return a;
}

}  // namespace visionops::cuda
