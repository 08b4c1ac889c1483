// The implicit GEMM's kernels, C = A B: their arithmetic, their tiles and their shared memory.
#pragma once

#include <tuple>

#include "windows.h"

namespace visionops::cuda {

// Plain multiply-adds, with double buffering.
template <typename T>
struct Simt {
  using Element = T;
  static constexpr int kStages = 2;
};

// Tensor cores are done with a K tile sooner than the next one arrives. Floats go through them as TF32.
template <typename T>
struct TensorCores {
  using Element = T;
  static constexpr int kStages = 3;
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

// The loaders that make A as they go, and the loads that an element takes: a bilinear sample has four.
struct Im2col {
  static constexpr int kLoads = 1;
};
struct DeformableIm2col {
  static constexpr int kLoads = 4;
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
};

template <typename ItsMath, typename ItsTile, bool TransposedA>
struct Gemm : Kernel<GemmArguments, ItsTile::kWarps * kWarp>, ItsTile {
  using Math = ItsMath;
  using T = Math::Element;
  using Sum = SumOf<T>;
  using ItsTile::kM;
  using ItsTile::kN;
  static constexpr bool kTransposedA = TransposedA;
  // A K tile is what one stage holds of both matrices. Each warp loads a vector's worth of B's rows.
  static constexpr int kKVectors = ItsTile::kWarps, kK = kKVectors * kLanes<T>;

  // A vector of padding spreads the rows of each array over the banks.
  template <int Rows, int Columns, typename Element = T>
  using Padded = Element[Rows][Columns + kLanes<Element>];

  // wmma's loads need this alignment.
  struct Stage {
    alignas(32) std::conditional_t<TransposedA, Padded<kK, kM>, Padded<kM, kK>> a;
    alignas(32) Padded<kK, kN> b;
  };

  // Results leave a warp in square pieces, through shared memory.
  using Piece = Padded<kWarp, kWarp, Sum>;

  union Shared {
    Stage stages[Math::kStages];
    Piece pieces[ItsTile::kWarps];
  };

  static constexpr int kSharedBytes = sizeof(Shared);
  // Three blocks leave a thread 168 of a multiprocessor's 64K registers, which holds up to 64 for sums.
  static constexpr int kSumRegisters = kM * kN * sizeof(Sum) / 4 / (ItsTile::kWarps * kWarp);
  static constexpr int kResidentBlocks = kSumRegisters > 64 ? 2 : 3;
};

// M is the pixels, K the taps and inputs, and B the packed weights: [tap][input][group][output].
template <typename Math, typename Tile, typename Loader>
struct ImplicitGemm : Gemm<Math, Tile, false> {};

// M is the taps and inputs, K the pixels, and B is y's gradient. C is the weight gradient, packed.
template <typename Math, typename Tile, typename Loader>
struct WeightGradientGemm : Gemm<Math, Tile, true> {};

}  // namespace visionops::cuda
