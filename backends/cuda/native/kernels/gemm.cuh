// The GEMM's main loop: one block computes one tile, while later K tiles are on their way into shared memory.
#pragma once

#include "microkernels.cuh"

namespace visionops::cuda {

// load(stage, k_tile) starts to load this thread's share of a K tile. store(row, column, quad) takes the
// results; a warp's lanes run along the columns if `columns_are_adjacent`, and else along the rows.
template <typename K, typename Load, typename Store>
DEVICE void block_gemm(int k_tiles, const Load& load, bool columns_are_adjacent, const Store& store) {
  constexpr int kStages = K::Math::kStages;
  constexpr int kPiecesAcross = K::kWarpN / kWarp;
  constexpr int kPieces = K::kWarpM / kWarp * kPiecesAcross;
  constexpr int kQuads = kWarp / 4;
  auto& shared = *static_cast<K::Shared*>(shared_memory());
  const int warp = threadIdx.x / kWarp;
  const int lane = threadIdx.x % kWarp;
  const int top = warp % K::kWarpsDown * K::kWarpM;
  const int left = warp / K::kWarpsDown * K::kWarpN;

  Microkernel<K> microkernel;
  ROLLED for (int next = 0, stage = 0; next < k_tiles + kStages - 1; ++next) {
    // The oldest K tile has arrived, and nobody still reads the one before it, whose stage is filled now.
    await_copies<kStages - 2>();
    __syncthreads();
    if (next < k_tiles) load(shared.stages[stage], next);
    commit_copies();
    stage = stage + 1 == kStages ? 0 : stage + 1;
    if (next >= kStages - 1) microkernel.accumulate(shared.stages[stage], top, left);
  }
  __syncthreads();

  auto& piece = shared.pieces[warp];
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
