// The GEMM's main loop: one block computes one tile, while later K tiles are on their way into shared memory.
#pragma once

#include "microkernels.cuh"

namespace visionops::cuda {

// The instruction takes its count as a constant.
template <int Most>
DEVICE void await_copies_but(int pending) {
  if constexpr (Most > 0) {
    if (pending < Most) return await_copies_but<Most - 1>(pending);
  }
  await_copies<Most>();
}

// load(stage, k_tile) starts to load this thread's share of a K tile. store(row, column, quad) takes the
// results; a warp's lanes run along the columns if `columns_are_adjacent`, and else along the rows.
template <typename K, typename Load, typename Store>
DEVICE void block_gemm(int k_tiles, const Load& load, bool columns_are_adjacent, const Store& store) {
  constexpr int kPiecesAcross = K::kWarpN / kWarp;
  constexpr int kPieces = K::kWarpM / kWarp * kPiecesAcross;
  constexpr int kQuads = kWarp / 4;
  void* const shared = static_cast<std::byte*>(shared_memory()) + K::kSampleBytes;
  auto* const stages = static_cast<K::Stage*>(shared);
  const int stage_count = K::stages_in(shared_memory_bytes());
  DEBUG_ASSERT(K::shared_bytes(stage_count) <= shared_memory_bytes());
  const int warp = threadIdx.x / kWarp;
  const int lane = threadIdx.x % kWarp;
  const int top = warp % K::kWarpsDown * K::kWarpM;
  const int left = warp / K::kWarpsDown * K::kWarpN;

  Microkernel<K> microkernel;
  ROLLED for (int next = 0, stage = 0; next < k_tiles + stage_count - 1; ++next) {
    // The oldest K tile has arrived, and nobody still reads the one before it, whose stage is filled now.
    await_copies_but<K::Math::kMaxStages - 2>(stage_count - 2);
    __syncthreads();
    if (next < k_tiles) load(stages[stage], next);
    commit_copies();
    stage = stage + 1 == stage_count ? 0 : stage + 1;
    if (next >= stage_count - 1) microkernel.accumulate(stages[stage], top, left);
  }
  __syncthreads();

  auto& piece = static_cast<K::Piece*>(shared)[warp];
  ROLLED for (int current = 0; current < kPieces; ++current) {
    // Registers can only be indexed by constants.
    UNROLLED for (int i = 0; i < kPieces; ++i) {
      if (i == current) microkernel.store(i / kPiecesAcross, i % kPiecesAcross, piece);
    }
    __syncwarp();
    ROLLED for (int pass = 0; pass < kQuads; ++pass) {
      const int row = columns_are_adjacent ? 4 * pass + lane / kQuads : lane;
      const int column = 4 * (columns_are_adjacent ? lane % kQuads : pass);
      store(top + current / kPiecesAcross * kWarp + row, left + current % kPiecesAcross * kWarp + column,
            vector_at<4>(&piece[row][column]));
    }
    __syncwarp();
  }
}

}  // namespace visionops::cuda
