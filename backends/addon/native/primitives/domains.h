// The types that the primitives work in.
#pragma once

#include <type_traits>

#include "../dtype.h"

namespace visionops {

// A domain is a dtype that is computed in.
constexpr DType domain_of(DType dtype) {
  if (size_of(dtype) >= 4) return dtype;
  return is_float(dtype) ? DType::kFloat32 : DType::kInt32;
}
constexpr bool is_domain(DType dtype) { return domain_of(dtype) == dtype; }
constexpr bool is_index(DType dtype) { return dtype == DType::kInt32 || dtype == DType::kInt64; }

// Calls body<T>() with the type of a dtype's domain.
template <typename Body>
void with_domain(DType dtype, const Body& body) {
  switch (domain_of(dtype)) {
    case DType::kFloat32:
      return body.template operator()<float>();
    case DType::kFloat64:
      return body.template operator()<double>();
    case DType::kInt32:
      return body.template operator()<std::int32_t>();
    default:
      return body.template operator()<std::int64_t>();
  }
}

// Calls body<Bits>() with the unsigned integer of a dtype's size, for a kernel that only moves elements.
template <typename Body>
void with_bits(DType dtype, const Body& body) {
  switch (size_of(dtype)) {
    case 1:
      return body.template operator()<std::uint8_t>();
    case 2:
      return body.template operator()<std::uint16_t>();
    case 4:
      return body.template operator()<std::uint32_t>();
    default:
      return body.template operator()<std::uint64_t>();
  }
}

template <typename T>
constexpr DType kDomain = std::is_floating_point_v<T> ? (sizeof(T) == 4 ? DType::kFloat32 : DType::kFloat64)
                                                      : (sizeof(T) == 4 ? DType::kInt32 : DType::kInt64);

}  // namespace visionops
