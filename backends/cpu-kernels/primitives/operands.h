// What the primitives check of their operands, and the types that they then work in.
#pragma once

#include "../common/simd.h"

namespace visionops::VISIONOPS_ISA {

inline const Tensor& require_tensor(Planner& planner, const Operands& operands, std::string_view name) {
  const Tensor& tensor = operands[name];
  planner.require(tensor.is_present(), name, "is missing");
  return tensor;
}

// Of the primitives only the map adds to its result.
inline const Tensor& require_result(Planner& planner, std::string_view name = "y") {
  const Tensor& tensor = require_tensor(planner, planner.outputs, name);
  planner.require(!tensor.accumulate, name, "cannot be added to");
  return tensor;
}

inline void require_dtype(Planner& planner, const Tensor& tensor, bool is_right) {
  planner.require(is_right, tensor.name, "has the wrong dtype");
}

// The size along `free_axis` may be any.
inline bool has_shape(std::span<const Index> shape, std::span<const Index> expected, Index free_axis = -1) {
  if (shape.size() != expected.size()) return false;
  for (Index axis = 0; axis < std::ssize(shape); ++axis) {
    if (axis != free_axis && shape[axis] != expected[axis]) return false;
  }
  return true;
}

inline void require_shape(Planner& planner, const Tensor& tensor, std::span<const Index> expected,
                          Index free_axis = -1) {
  planner.require(has_shape(tensor.shape, expected, free_axis), tensor.name, "has the wrong shape");
}

inline Index read_axis(Planner& planner, const Tensor& of) {
  return planner.params["axis"].integer(0, of.rank() - 1);
}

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

template <typename T>
T* data_of(const Tensor& tensor) {
  return static_cast<T*>(tensor.data);
}

// Where an index points along an axis of `size`. A negative one counts from the end. -1 if it is outside.
inline Index resolve_index(const Tensor& indices, Index at, Index size) {
  Index index =
      indices.dtype == DType::kInt32 ? data_of<std::int32_t>(indices)[at] : data_of<Index>(indices)[at];
  if (index < 0) index += size;
  return index >= 0 && index < size ? index : -1;
}

}  // namespace visionops::VISIONOPS_ISA
