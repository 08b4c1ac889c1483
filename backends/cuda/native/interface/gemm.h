// The implicit GEMM's kernels, C = A B: their arithmetic, their tiles and their shared memory.
#pragma once

#include <tuple>

#include "tiles.h"
#include "windows.h"

namespace visionops::cuda {

// Double buffering, which is all that a card without `cp.async` has a use for.
constexpr int kMinStages = 2;

// Plain multiply-adds. A K tile takes them longer than the next one takes to arrive.
template <typename T>
struct Simt {
  using Element = T;
  static constexpr int kMaxStages = kMinStages;
  static constexpr int kPiecePadding = kVectorBytes;

  template <int Rows, int Columns, bool RowsAreK>
  using Matrix = Padded<T, Rows, Columns>;
};

// Tensor cores are done with a K tile sooner than the next one arrives. Floats go through them as TF32.
template <typename T>
struct TensorCores {
  using Element = T;
  // Three K tiles in flight should cover L2's latency. Not tuned on a card.
  static constexpr int kMaxStages = 4;
  static constexpr int kPiecePadding = kWmmaAlignment;

  // A TF32 fragment is read 4 along K by 8 across, and each padding puts those in 32 different banks.
  template <int Rows, int Columns, bool RowsAreK>
  using Matrix = std::conditional_t<std::is_same_v<T, __half>, Panels<Rows, Columns>,
                                    Padded<T, Rows, Columns, RowsAreK ? 32 : 16>>;
};

// The M x N results of one block, and how they are shared among its four warps.
template <int M, int N, int WarpsDown>
struct Tile {
  static constexpr int kWarps = 4;
  static constexpr int kM = M, kN = N;
  static constexpr int kWarpsDown = WarpsDown;
  static constexpr int kWarpM = M / WarpsDown, kWarpN = N / (kWarps / WarpsDown);
};

using Tile128x128 = Tile<128, 128, 2>;
using Tile128x64 = Tile<128, 64, 2>;
using Tile64x128 = Tile<64, 128, 1>;
using Tile64x64 = Tile<64, 64, 2>;
using Tile128x32 = Tile<128, 32, 4>;
using Tiles = std::tuple<Tile128x128, Tile128x64, Tile64x128, Tile64x64, Tile128x32>;

// The loaders that make A as they go: the loads that an element takes, and the samples that a warp keeps.
struct Im2col {
  static constexpr int kLoads = 1, kWarpSamples = 0;
};
struct DeformableIm2col {
  static constexpr int kLoads = 4, kWarpSamples = 64;
};

// The groups of a batched matmul, which lie one after the other where a convolution's lie side by side. Each
// has its own pixels of the target.
struct Batch {
  bool is_present = false;
  // In vectors: from one matrix to the next, and from one of B's rows to the next.
  Count a_step = 0, b_step = 0, b_pitch = 0;
};

// A is the windows. With split-K, each split has its own batch of the target.
struct GemmArguments {
  // Channels-last, with each group padded to whole vectors. So is `b`.
  Sliding windows;
  Deformation deformation;
  const void* b;
  Divisor groups, input_vectors;
  Count outputs, output_vectors;
  Target target;
  Count target_pixels;
  Divisor tiles_across = {}, tiles_down = {};
  Count k_tiles_per_split = 0;
  Batch batch = {};
};

template <typename ItsMath, typename ItsTile, bool TransposedA, typename Loader = Im2col>
struct Gemm : Kernel<GemmArguments, ItsTile::kWarps * kWarp>, ItsTile {
  using Math = ItsMath;
  using T = Math::Element;
  using Sum = SumOf<T>;
  using ItsTile::kM;
  using ItsTile::kN;
  static constexpr bool kTransposedA = TransposedA;
  // A K tile is what one stage holds of both matrices. Each warp loads a vector's worth of B's rows.
  static constexpr int kKVectors = ItsTile::kWarps, kK = kKVectors * kLanes<T>;

  template <int Rows, int Columns, bool RowsAreK>
  using Matrix = Math::template Matrix<Rows, Columns, RowsAreK>;

  struct Stage {
    alignas(kWmmaAlignment) std::conditional_t<TransposedA, Matrix<kK, kM, true>, Matrix<kM, kK, false>> a;
    alignas(kWmmaAlignment) Matrix<kK, kN, true> b;
  };

  // Results leave a warp in square pieces, through shared memory.
  using Piece = Padded<Sum, kWarp, kWarp, Math::kPiecePadding>;

  // Shared memory holds the loader's samples, and then as many stages as the launch has room for. The pieces
  // take the stages' place at the end.
  static constexpr int kSampleBytes = ItsTile::kWarps * Loader::kWarpSamples * sizeof(Corners<Sum>);
  static constexpr int stages_in(int bytes) {
    return std::clamp<int>((bytes - kSampleBytes) / int{sizeof(Stage)}, +kMinStages, +Math::kMaxStages);
  }
  static constexpr int shared_bytes(int stages) {
    return kSampleBytes + std::max(stages * sizeof(Stage), ItsTile::kWarps * sizeof(Piece));
  }

  // Three blocks leave a thread 168 of a multiprocessor's 64K registers, which holds up to 64 for sums.
  static constexpr int kSumRegisters = kM * kN * sizeof(Sum) / 4 / (ItsTile::kWarps * kWarp);
  static constexpr int kResidentBlocks = kSumRegisters > 64 ? 2 : 3;
};

// M is the pixels, K the taps and inputs, and B the packed weights: [tap][input][group][output].
template <typename Math, typename Tile, typename Loader>
struct ImplicitGemm : Gemm<Math, Tile, false, Loader> {};

// M is the taps and inputs, K the pixels, and B is y's gradient. C is the weight gradient, packed.
template <typename Math, typename Tile, typename Loader>
struct WeightGradientGemm : Gemm<Math, Tile, true, Loader> {};

}  // namespace visionops::cuda
