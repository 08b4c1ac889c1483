// A thread's index in a grid of thread groups, and reductions over them.
#pragma once

#include "../interface/images.h"
#include "vector.cuh"

namespace visionops::cuda {

struct ThreadIndex {
  DEVICE explicit ThreadIndex(const ThreadGroups& threads, Count block = blockIdx.x) {
    DEBUG_ASSERT(blockDim.x == ThreadGroups::kThreads && threads.size() <= ThreadGroups::kThreads);
    DEBUG_ASSERT(block < threads.blocks());
    const auto [down, across] = threads.blocks_across.divide(block);
    block_row = down;
    group_in_block = threadIdx.x >> threads.log_size;
    item = block_row * threads.groups_per_block() + group_in_block;
    member = across * threads.size() + (threadIdx.x & (threads.size() - 1));
    is_active = item < threads.items && member < threads.members;
  }

  Count block_row, group_in_block;
  Count item, member;
  bool is_active;
};

// Whether all `pixels` are summed, when each row of blocks takes `run` of them.
DEVICE bool runs_cover(const ThreadGroups& threads, Count run, Count pixels) {
  return Index{threads.items / threads.groups_per_block()} * run >= pixels;
}

// Adds up each member's values over the block's groups, always in the same order. The first group gets the
// sums.
template <typename T, int N>
DEVICE void reduce_across_groups(const ThreadGroups& threads, T (&values)[N]) {
  auto& shared = *static_cast<T(*)[N][ThreadGroups::kThreads]>(shared_memory());
  for (Count half = ThreadGroups::kThreads / 2; half >= threads.size(); half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) {
      UNROLLED for (int i = 0; i < N; ++i) shared[i][threadIdx.x] = values[i];
    }
    __syncthreads();
    if (threadIdx.x < half) {
      UNROLLED for (int i = 0; i < N; ++i) values[i] += shared[i][threadIdx.x + half];
    }
  }
}

// Every thread of the warp must take part.
template <typename T>
DEVICE T reduce_within_group(const ThreadGroups& threads, T value) {
  DEBUG_ASSERT(threads.size() <= kWarp && threads.blocks_across == 1);
  for (Count half = threads.size() / 2; half > 0; half /= 2) value += __shfl_xor_sync(~0u, value, half);
  return value;
}

}  // namespace visionops::cuda
