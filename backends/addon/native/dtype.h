#pragma once

#include <array>
#include <cstdint>

namespace visionops {

using Index = std::int64_t;

// The largest size of an axis, and the most elements of a tensor in memory.
constexpr Index kMaxSize = (Index{1} << 31) - 1;

// A bool is a byte.
enum class DType { kFloat32, kFloat64, kFloat16, kInt8, kInt32, kInt64, kUint8, kBool };

constexpr Index size_of(DType dtype) { return std::array{4, 8, 2, 1, 4, 8, 1, 1}[static_cast<int>(dtype)]; }
constexpr bool is_float(DType dtype) { return dtype <= DType::kFloat16; }

}  // namespace visionops
