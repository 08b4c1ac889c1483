// The elements of a primitive's operands.
#pragma once

#include "../common/load_store.h"
#include "addon/native/primitives/calls.h"

namespace visionops::VISIONOPS_ISA {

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
