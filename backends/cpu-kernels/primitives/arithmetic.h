// Arithmetic on a domain's scalars or vectors. Integers go by way of the unsigned types, where wrapping is
// defined.
#pragma once

#include "../common/simd.h"

namespace visionops::VISIONOPS_ISA {

template <typename X>
ALWAYS_INLINE auto wrapping(X x) {
  if constexpr (std::is_integral_v<X>) {
    return static_cast<std::make_unsigned_t<X>>(x);
  } else if constexpr (std::is_floating_point_v<X>) {
    return x;
  } else {
    return std::bit_cast<Vec<decltype(wrapping(x[0])), kLanesOf<X>>>(x);
  }
}

template <typename X>
ALWAYS_INLINE X plus(X a, X b) {
  return std::bit_cast<X>(wrapping(a) + wrapping(b));
}

template <typename X>
ALWAYS_INLINE X minus(X a, X b) {
  return std::bit_cast<X>(wrapping(a) - wrapping(b));
}

template <typename X>
ALWAYS_INLINE X times(X a, X b) {
  return std::bit_cast<X>(wrapping(a) * wrapping(b));
}

}  // namespace visionops::VISIONOPS_ISA
