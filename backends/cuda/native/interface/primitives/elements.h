// The elements of every dtype, and conversions between them.
#pragma once

#include <limits>

#include "../numbers.h"

namespace visionops::cuda {

// As CUDA's atomic functions spell them.
template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;

// Calls body<Stored>() with the type of a dtype's elements. An integer domain T meets no floats.
template <typename T, typename Body>
constexpr void with_dtype(DType dtype, const Body& body) {
  if constexpr (std::is_floating_point_v<T>) {
    if (dtype == DType::kFloat32) return body.template operator()<float>();
    if (dtype == DType::kFloat16) return body.template operator()<__half>();
    if (dtype == DType::kFloat64) return body.template operator()<double>();
  }
  if (dtype == DType::kInt32) return body.template operator()<std::int32_t>();
  if (dtype == DType::kInt64) return body.template operator()<std::int64_t>();
  if (dtype == DType::kInt8) return body.template operator()<std::int8_t>();
  body.template operator()<std::uint8_t>();
}

// A float truncates and saturates into an integer, where NaN gives 0. Integers wrap.
template <typename To, typename From>
constexpr To converted(From value) {
  if constexpr (std::is_same_v<From, __half>) {
    return static_cast<float>(value);
  } else {
    if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
      using Limits = std::numeric_limits<To>;
      if (value != value) return 0;
      if (value >= static_cast<From>(Limits::max())) return Limits::max();
      if (value <= static_cast<From>(Limits::min())) return Limits::min();
    }
    return static_cast<To>(value);
  }
}

}  // namespace visionops::cuda
