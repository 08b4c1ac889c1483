// A thread's share of a grid of teams.
#pragma once

#include "../interface/images.h"
#include "vector.cuh"

namespace visionops::cuda {

struct Seat {
  DEVICE explicit Seat(const Teams& teams, Count block = blockIdx.x) {
    const auto [down, across] = teams.blocks_across.divide(block);
    block_row = down;
    team = threadIdx.x >> teams.log_size;
    item = block_row * teams.in_block() + team;
    member = across * teams.size() + (threadIdx.x & (teams.size() - 1));
    is_taken = item < teams.items && member < teams.members;
  }

  Count block_row, team;
  Count item, member;
  bool is_taken;
};

// Adds up each member's values over the block's teams, always in the same order. The first team gets the
// sums.
template <typename T, int N>
DEVICE void sum_over_teams(const Teams& teams, T (&values)[N]) {
  auto& shared = *static_cast<T(*)[N][Teams::kThreads]>(shared_memory());
  for (Count half = Teams::kThreads / 2; half >= teams.size(); half /= 2) {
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
DEVICE T sum_over_members(const Teams& teams, T value) {
  for (Count half = teams.size() / 2; half > 0; half /= 2) value += __shfl_xor_sync(~0u, value, half);
  return value;
}

}  // namespace visionops::cuda
