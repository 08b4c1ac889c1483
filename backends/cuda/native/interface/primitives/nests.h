// How the primitives' threads find their elements, and how they share a reduction.
#pragma once

#include "../numbers.h"
#include "addon/native/call.h"

namespace visionops::cuda {

// In elements. A view lies within 2^31 of its first.
using Stride = std::int32_t;

// The axes of a loop nest, the innermost first. Its items are numbered along them.
struct Extents {
  Count rank, items;
  Divisor sizes[kMaxRank];
};

template <int Operands>
struct Nest : Extents {
  Stride strides[kMaxRank][Operands];
};

// A bool that leaves no padding.
using Flag = Count;

// A launch clears the padding of its arguments, if they have any. In a struct with a long array of structs,
// as a nest is, GCC 12 then clears the wrong bytes.
template <typename Arguments, int Threads = kBlockThreads>
struct NestKernel : Kernel<Arguments, Threads> {
  static_assert(std::has_unique_object_representations_v<Arguments>);
};

// The threads of a block that reduce one row together: `size` of them, `stride` apart. With a stride of 1 a
// warp runs along the row, and otherwise across neighbouring rows.
struct Fold {
  Count log_stride = 0, log_size = 0;

  constexpr Count stride() const { return 1u << log_stride; }
  constexpr Count size() const { return 1u << log_size; }
  constexpr Count rows_per_block() const { return kBlockThreads >> log_size; }

  constexpr Count member(Count thread) const { return (thread >> log_stride) & (size() - 1); }
  constexpr Count row(Count block, Count thread) const {
    return block * rows_per_block() + (thread >> (log_stride + log_size) << log_stride) +
           (thread & (stride() - 1));
  }
};

// The shared memory through which a fold's warps meet.
template <typename T>
constexpr int kFoldBytes = kBlockThreads * 4 * sizeof(T);

}  // namespace visionops::cuda
