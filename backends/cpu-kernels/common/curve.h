// Activations in closed form, which a kernel can apply to its sums on their way from the registers.
#pragma once

#include <numbers>

#include "addon/native/operators/activation.h"
#include "math.h"

namespace visionops::VISIONOPS_ISA {

// scale * f(x, a, b) + shift, where the kind names f.
struct Curve {
  enum Kind : int {
    kIdentity,
    kClamp,
    kLeaky,
    kElu,
    kHardSigmoid,
    kHardSwish,
    kSigmoid,
    kSilu,
    kTanh,
    kGelu
  };

  Kind kind = kIdentity;
  double a = 0, b = 0;
  // Adding -0 changes no bit.
  double scale = 1, shift = -0.0;

  static Curve of(const Activation& activation) {
    if (activation.kind == Activation::kNone) return {};
    if (activation.kind == Activation::kLeakyRelu) return {kLeaky, activation.slope};
    if (activation.kind == Activation::kSigmoid) return {kSigmoid};
    return {kClamp, activation.low, activation.high};
  }

  // Whether it takes so few instructions that every microkernel can carry them.
  bool is_plain() const { return kind <= kClamp && scale == 1 && shift == 0; }
  bool is_identity() const { return kind == kIdentity && is_plain(); }
};

template <Curve::Kind Kind, typename V>
ALWAYS_INLINE V bend(V x, [[maybe_unused]] V a, [[maybe_unused]] V b) {
  using T = Element<V>;
  if constexpr (Kind == Curve::kIdentity) return x;
  if constexpr (Kind == Curve::kClamp) return clamp(x, a, b);
  if constexpr (Kind == Curve::kLeaky) return 0 < x ? x : x * a;
  if constexpr (Kind == Curve::kElu) return 0 < x ? x * a : negative_exponential_minus_one(x) * b;
  if constexpr (Kind == Curve::kHardSigmoid) return clamp(x * a + b, V{}, splat<V>(1));
  if constexpr (Kind == Curve::kHardSwish) return x * bend<Curve::kHardSigmoid>(x, a, b);
  if constexpr (Kind == Curve::kSigmoid) return sigmoid(x);
  if constexpr (Kind == Curve::kSilu) return gated(x, x);
  if constexpr (Kind == Curve::kTanh) return hyperbolic_tangent(x);
  if constexpr (Kind == Curve::kGelu)
    return x * mul_add(T{0.5}, error_function(x * splat<V>(1 / std::numbers::sqrt2)), splat<V>(0.5));
}

// In place. `values` has room for whole vectors.
template <typename T>
void apply_curve(const Curve& curve, T* values, Index vectors);

}  // namespace visionops::VISIONOPS_ISA
