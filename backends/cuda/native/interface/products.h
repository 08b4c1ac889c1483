// The matrix core's kernels: their arithmetic, their tiles and their shared memory.
#pragma once

#include <tuple>

#include "windows.h"

namespace visionops::cuda {

template <typename T>
struct Scalar {
  using Element = T;
  static constexpr int kStages = 2;
};

// Tensor cores are done with a slab sooner than the next one arrives. Floats go through them as TF32.
template <typename T>
struct TensorCores {
  using Element = T;
  static constexpr int kStages = 3;
};

// The results of one block, and how they are shared among its four warps.
template <int Rows, int Columns, int WarpsDown>
struct Tile {
  static constexpr int kWarps = 4, kRows = Rows, kColumns = Columns, kWarpsDown = WarpsDown;
  static constexpr int kWarpRows = Rows / WarpsDown, kWarpColumns = Columns / (kWarps / WarpsDown);
};

using Large = Tile<128, 128, 2>;
using Tall = Tile<128, 64, 2>;
using Wide = Tile<64, 128, 1>;
using Square = Tile<64, 64, 2>;
using Slim = Tile<128, 32, 4>;
using Tiles = std::tuple<Large, Tall, Wide, Square, Slim>;

// How the left matrix is made, and about how many plain loads that costs.
struct Copied {
  static constexpr int kCost = 1;
};
struct Sampled {
  static constexpr int kCost = 4;
};

// Windows times a right matrix. Each part of the depth has its own batch of the target.
struct Product {
  // Channels-last, with each group padded to whole vectors. So is `right`.
  Sliding windows;
  Deformation deformation;
  const void* right;
  Divisor groups, input_vectors;
  Count outputs, output_vectors;
  Target target;
  Count target_pixels;
  Divisor tiles_across = {}, tiles_down = {};
  Count slabs_in_part = 0;
};

template <typename ItsMath, typename ItsTile, bool Transposed>
struct Core : Kernel<Product, ItsTile::kWarps * kWarp>, ItsTile {
  using Math = ItsMath;
  using T = Math::Element;
  using Sum = SumOf<T>;
  static constexpr bool kTransposed = Transposed;
  // A slab is what one stage holds of both matrices: four vectors deep.
  static constexpr int kSlabVectors = 4, kDepth = kSlabVectors * kLanes<T>;

  // A vector of padding spreads the rows of each array over the banks.
  template <int Rows, int Columns, typename Element = T>
  using Padded = Element[Rows][Columns + kLanes<Element>];

  struct Stage {
    alignas(32)
        std::conditional_t<Transposed, Padded<kDepth, ItsTile::kRows>, Padded<ItsTile::kRows, kDepth>> left;
    alignas(32) Padded<kDepth, ItsTile::kColumns> right;
  };

  // Results leave a warp in square pieces, through shared memory.
  using Piece = Padded<kWarp, kWarp, Sum>;

  union Shared {
    Stage stages[Math::kStages];
    Piece pieces[ItsTile::kWarps];
  };

  static constexpr int kSharedBytes = sizeof(Shared);
  static constexpr int kResidentBlocks = ItsTile::kRows * ItsTile::kColumns * sizeof(Sum) > 32 << 10 ? 2 : 3;
};

// Rows are pixels, and the right matrix is the weights: [tap][input][group][output].
template <typename Math, typename Tile, typename Loader>
struct Convolve : Core<Math, Tile, false> {};

// Rows are taps and inputs, and the right matrix is y's gradient. That gives the weights' gradient, packed.
template <typename Math, typename Tile, typename Loader>
struct Correlate : Core<Math, Tile, true> {};

}  // namespace visionops::cuda
