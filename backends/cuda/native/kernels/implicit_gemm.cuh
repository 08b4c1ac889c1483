// The two GEMMs that dense convolutions and their gradients come down to, and the im2col loaders that feed
// them.
#pragma once

#include "deformable.cuh"
#include "gemm.cuh"

namespace visionops::cuda {

// One block's share of a GEMM.
template <typename K>
struct Block {
  using T = K::T;

  // Blocks that read the same inputs are neighbours, and so meet them in L2.
  DEVICE explicit Block(const GemmArguments& arguments)
      : args(arguments),
        index{blockIdx.x},
        first_column(index.take(args.tiles_across) * K::kN),
        windows(args.windows, index),
        group(index.take(args.groups)),
        first_row(index.take(args.tiles_down) * K::kM),
        split(index.rest) {
    DEBUG_ASSERT(args.windows.input.channels_last() && size_of(args.windows.input.dtype) == sizeof(T));
    DEBUG_ASSERT(args.windows.input.channels == args.groups * args.input_vectors * kLanes<T>);
    DEBUG_ASSERT(args.outputs <= args.output_vectors * kLanes<T>);
    DEBUG_ASSERT(args.target.channels == args.groups * args.outputs);
    DEBUG_ASSERT(args.tiles_across == ceil_div(args.outputs, K::kN));
    DEBUG_ASSERT(args.windows.places > 0 && args.k_tiles_per_split > 0);
    // The epilogue must see the whole sum.
    DEBUG_ASSERT(split == 0 || !args.target.has_epilogue());
  }

  DEVICE Count terms() const { return windows.taps() * args.input_vectors; }
  DEVICE Count first_k_tile() const { return split * args.k_tiles_per_split; }
  DEVICE int k_tiles_of(Count all) const {
    return minimum(all - minimum(first_k_tile(), all), args.k_tiles_per_split);
  }

  // With its vector counted within the group.
  DEVICE Term term(Count number) const {
    const auto [tap, vector] = args.input_vectors.divide(number);
    return windows.term(tap, vector);
  }

  // Each loader puts one vector of A into shared memory, or zeros unless it is `wanted`.
  DEVICE void load_a(Im2col, T* to, const Origin& window, const Term& term, bool wanted) const {
    const Count row = window.row + term.down;
    const Count column = window.column + term.across;
    const Count vector =
        windows.vector_index<T>(window, row, column, group * args.input_vectors + term.vector);
    copy(to, args.windows.input.data, vector, wanted && windows.is_inside(row, column));
  }

  DEVICE void load_a(DeformableIm2col, T* to, const Origin& window, const Term& term, bool wanted) const {
    Vector<T> value{};
    if (wanted) {
      const Count vector = group * args.input_vectors + term.vector;
      const Count field = args.deformation.field_vectors.divide(vector).quotient * windows.taps() + term.tap;
      value =
          Sample<T>(windows, args.deformation, window, term, field).value(args.windows.input.data, vector);
    }
    vector_at<kLanes<T>>(to) = value;
  }

  // This warp's rows of B: those from `first` on, and zeros after `available` of them.
  DEVICE void load_b(K::Stage& stage, Count first, Count available) const {
    using Share = Rows<K::kN>;
    const Count vector = first_column / kLanes<T> + Share::vector();
    UNROLLED for (int i = 0; i < Share::kCount; ++i) {
      const Count row = Share::row(i);
      copy(Share::in(stage.b, i), args.b,
           ((first + row) * args.groups + group) * args.output_vectors + vector,
           row < available && vector < args.output_vectors);
    }
  }

  DEVICE void store_c(Count pixel, Count column, const Quad<typename K::Sum>& sums) const {
    const Count output = first_column + column;
    if (output >= args.outputs) return;
    write(args.target, split * args.target_pixels + pixel, group * args.outputs + output,
          args.outputs - output, sums);
  }

  // A thread's share of an array whose rows are K. Each warp has a vector's worth of them.
  template <int Width>
  struct Rows {
    static constexpr int kVectors = Width / kLanes<T>, kCount = Width / kWarp;
    static_assert(kWarp % kVectors == 0);

    DEVICE static Count vector() { return threadIdx.x % kVectors; }
    DEVICE static Count row(int i) { return (threadIdx.x % kWarp + i * kWarp) / kVectors; }
    DEVICE static T* in(auto& array, int i) {
      return &array[threadIdx.x / kWarp * kLanes<T> + row(i)][vector() * kLanes<T>];
    }
  };

  DEVICE static void copy(T* to, const void* array, Count vector, bool wanted) {
    copy_async(to, static_cast<const Vector<T>*>(array) + (wanted ? vector : 0), wanted);
  }

  const GemmArguments& args;
  Digits index;
  const Count first_column;
  const Windows windows;
  const Count group, first_row, split;
};

template <typename Math, typename Tile, typename Loader>
DEVICE void run(ImplicitGemm<Math, Tile, Loader>, const GemmArguments& args) {
  using K = ImplicitGemm<Math, Tile, Loader>;
  constexpr int kWidth = kLanes<typename K::T>;
  constexpr int kWindows = K::kM / kWarp;
  const Block<K> block(args);
  DEBUG_ASSERT(args.tiles_down == ceil_div(args.windows.places, K::kM));
  const Count terms = block.terms();
  const Count places = args.windows.places;

  // A thread keeps its windows, and moves through their terms. Rows past the end repeat the last one.
  const Count row = threadIdx.x / K::kKVectors;
  const Count vector = threadIdx.x % K::kKVectors;
  Origin windows[kWindows];
  UNROLLED for (int i = 0; i < kWindows; ++i) {
    windows[i] = block.windows.window(minimum(block.first_row + row + i * kWarp, places - 1));
  }

  const auto load_tiles = [&](K::Stage& stage, Count k_tile) {
    const Count first = (block.first_k_tile() + k_tile) * K::kKVectors;
    const Count of_warp = first + threadIdx.x / kWarp;
    const Term weights = block.term(of_warp);
    const Term term = block.term(first + vector);
    block.load_b(stage, (weights.tap * args.input_vectors + weights.vector) * kWidth,
                 of_warp < terms ? kWidth : 0);
    UNROLLED for (int i = 0; i < kWindows; ++i) {
      block.load_a(Loader{}, &stage.a[row + i * kWarp][vector * kWidth], windows[i], term,
                   first + vector < terms);
    }
  };
  const auto store_c = [&](Count tile_row, Count column, const Quad<typename K::Sum> sums) {
    Digits place{block.first_row + tile_row};
    if (place.rest >= places) return;
    const Count across = place.take(args.windows.columns.places);
    const Count down = place.take(args.windows.rows.places);
    block.windows.with_output(place.rest, down, across,
                              [&](Count pixel) { block.store_c(pixel, column, sums); });
  };
  block_gemm<K>(block.k_tiles_of(ceil_div(terms, K::kKVectors)), load_tiles, args.target.channels_last(),
                store_c);
}

template <typename Math, typename Tile, typename Loader>
DEVICE void run(WeightGradientGemm<Math, Tile, Loader>, const GemmArguments& args) {
  using K = WeightGradientGemm<Math, Tile, Loader>;
  using Share = Block<K>::template Rows<K::kM>;
  constexpr int kWidth = kLanes<typename K::T>;
  const Block<K> block(args);
  DEBUG_ASSERT(is_plain(args.windows));
  DEBUG_ASSERT(args.target.channels_last() && args.target_pixels == block.terms() * kWidth);
  DEBUG_ASSERT(args.tiles_down == ceil_div(args.target_pixels, K::kM));
  const Count places = args.windows.places;

  // A thread keeps its term, and moves through the windows.
  const Term term = block.term(minimum(block.first_row / kWidth + Share::vector(), block.terms() - 1));

  const auto load_tiles = [&](K::Stage& stage, Count k_tile) {
    const Count first = (block.first_k_tile() + k_tile) * K::kK + threadIdx.x / kWarp * kWidth;
    block.load_b(stage, first, places - minimum(first, places));
    UNROLLED for (int i = 0; i < Share::kCount; ++i) {
      const Count place = first + Share::row(i);
      block.load_a(Loader{}, Share::in(stage.a, i), block.windows.window(place), term, place < places);
    }
  };
  const auto store_c = [&](Count tile_row, Count column, const Quad<typename K::Sum> sums) {
    const Count row = block.first_row + tile_row;
    if (row < args.target_pixels) block.store_c(row, column, sums);
  };
  block_gemm<K>(block.k_tiles_of(ceil_div(places, K::kK)), load_tiles, true, store_c);
}

}  // namespace visionops::cuda
