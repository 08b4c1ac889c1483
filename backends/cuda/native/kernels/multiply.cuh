// The matrix core: one block multiplies one tile, while later slabs are on their way into shared memory.
#pragma once

#include "accumulators.cuh"

namespace visionops::cuda {

// fill(stage, slab) starts to load this thread's share of a slab. emit(row, column, quad) takes the results;
// a warp's lanes run along the columns if `columns_are_adjacent`, and else along the rows.
template <typename K, typename Fill, typename Emit>
DEVICE void multiply(int slabs, const Fill& fill, bool columns_are_adjacent, const Emit& emit) {
  constexpr int kStages = K::Math::kStages, kPiecesAcross = K::kWarpColumns / kWarp;
  constexpr int kPieces = K::kWarpRows / kWarp * kPiecesAcross, kQuads = kWarp / 4;
  auto& shared = *static_cast<K::Shared*>(shared_memory());
  const int warp = threadIdx.x / kWarp, lane = threadIdx.x % kWarp;
  const int top = warp % K::kWarpsDown * K::kWarpRows, left = warp / K::kWarpsDown * K::kWarpColumns;

  Accumulator<K> sums;
  ROLLED for (int next = 0, stage = 0; next < slabs + kStages - 1; ++next) {
    // The oldest slab has arrived, and nobody still reads the one before it, whose stage is filled now.
    await_copies<kStages - 2>();
    __syncthreads();
    if (next < slabs) fill(shared.stages[stage], next);
    commit_copies();
    stage = stage + 1 == kStages ? 0 : stage + 1;
    if (next >= kStages - 1) sums.add(shared.stages[stage], top, left);
  }
  __syncthreads();

  auto& piece = shared.pieces[warp];
  ROLLED for (int current = 0; current < kPieces; ++current) {
    // Registers can only be indexed by constants.
    UNROLLED for (int i = 0; i < kPieces; ++i) {
      if (i == current) sums.spill(i / kPiecesAcross, i % kPiecesAcross, piece);
    }
    __syncwarp();
    ROLLED for (int pass = 0; pass < kQuads; ++pass) {
      const int row = columns_are_adjacent ? 4 * pass + lane / kQuads : lane;
      const int column = 4 * (columns_are_adjacent ? lane % kQuads : pass);
      emit(top + current / kPiecesAcross * kWarp + row, left + current % kPiecesAcross * kWarp + column,
           vector_at<4>(&piece[row][column]));
    }
    __syncwarp();
  }
}

}  // namespace visionops::cuda
