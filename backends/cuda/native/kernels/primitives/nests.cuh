// An item's offsets in a loop nest, and reductions over the threads of a fold.
#pragma once

#include "../../interface/primitives/nests.h"
#include "../vector.cuh"

namespace visionops::cuda {

DEVICE Count thread_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Calls body(axis, coordinate). The outermost takes no division.
template <typename Body>
DEVICE void for_each_coordinate(const Extents& extents, Count item, const Body& body) {
  DEBUG_ASSERT(extents.rank > 0 && item < extents.items);
  Digits digits{item};
  const Count last = extents.rank - 1;
  ROLLED for (Count axis = 0; axis < last; ++axis)
      body(axis, static_cast<Stride>(digits.take(extents.sizes[axis])));
  body(last, static_cast<Stride>(digits.rest));
}

template <int Operands>
struct Offsets {
  DEVICE Offsets(const Nest<Operands>& nest, Count item) {
    for_each_coordinate(nest, item, [&](Count axis, Stride coordinate) {
      UNROLLED for (int i = 0; i < Operands; ++i) of[i] += coordinate * nest.strides[axis][i];
    });
  }

  DEVICE Stride operator[](int operand) const { return of[operand]; }

  Stride of[Operands] = {};
};

DEVICE Stride steps(Count count, Stride stride) { return static_cast<Stride>(count) * stride; }

template <typename T, int N>
DEVICE Vector<T, N> splat(T value) {
  Vector<T, N> result;
  UNROLLED for (int i = 0; i < N; ++i) result[i] = value;
  return result;
}

// Gives each thread of a fold the total of all their values, joined in a fixed order. The whole block must
// take part.
template <typename T, int N, typename Join>
DEVICE void reduce_within_fold(const Fold& fold, Vector<T, N>& total, const Join& join) {
  const Count end = fold.stride() * fold.size();
  DEBUG_ASSERT(end <= blockDim.x);
  Count apart = fold.stride();
  ROLLED for (; apart < minimum(end, kWarp); apart *= 2) {
    UNROLLED for (int i = 0; i < N; ++i) total[i] = join(total[i], __shfl_xor_sync(~0u, total[i], apart));
  }
  if (apart == end) return;

  auto* shared = static_cast<Vector<T, N>*>(shared_memory());
  shared[threadIdx.x] = total;
  __syncthreads();
  const Count first = threadIdx.x & ~(end - apart);
  total = shared[first];
  ROLLED for (Count other = apart; other < end; other += apart) {
    const Vector<T, N> values = shared[first + other];
    UNROLLED for (int i = 0; i < N; ++i) total[i] = join(total[i], values[i]);
  }
  __syncthreads();
}

}  // namespace visionops::cuda
