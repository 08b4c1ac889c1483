// The two products that dense convolutions and their gradients come down to, and the loaders that feed them.
#pragma once

#include "multiply.cuh"
#include "samples.cuh"

namespace visionops::cuda {

// One block's part of a product.
template <typename K>
struct Block {
  using T = K::T;

  // Blocks that read the same inputs are neighbours, and so meet them in L2.
  DEVICE explicit Block(const Product& product)
      : a(product),
        index{blockIdx.x},
        first_column(index.take(a.tiles_across) * K::kColumns),
        windows(a.windows, index),
        group(index.take(a.groups)),
        first_row(index.take(a.tiles_down) * K::kRows),
        part(index.rest) {}

  DEVICE Count terms() const { return windows.taps() * a.input_vectors; }
  DEVICE Count first_slab() const { return part * a.slabs_in_part; }
  DEVICE int slabs_of(Count all) const { return least(all - least(first_slab(), all), a.slabs_in_part); }

  // With its vector counted within the group.
  DEVICE Term term(Count number) const {
    const auto [tap, vector] = a.input_vectors.divide(number);
    return windows.term(tap, vector);
  }

  // Each loader puts one vector of the left matrix into shared memory, or zeros unless it is `wanted`.
  DEVICE void load(Copied, T* to, const Origin& window, const Term& term, bool wanted) const {
    const Count row = window.row + term.down, column = window.column + term.across;
    const Count vector = windows.vector_index<T>(window, row, column, group * a.input_vectors + term.vector);
    copy(to, a.windows.input.data, vector, wanted && windows.is_inside(row, column));
  }

  DEVICE void load(Sampled, T* to, const Origin& window, const Term& term, bool wanted) const {
    Vector<T> value{};
    if (wanted) {
      const Count vector = group * a.input_vectors + term.vector;
      const Count field = a.deformation.field_vectors.divide(vector).quotient * windows.taps() + term.tap;
      value = Sample<T>(windows, a.deformation, window, term, field).value(a.windows.input.data, vector);
    }
    vector_at<kLanes<T>>(to) = value;
  }

  // This warp's rows of the right matrix: those from `first` on, and zeros after `available` of them.
  DEVICE void load_right(K::Stage& stage, Count first, Count available) const {
    using Share = Rows<K::kColumns>;
    const Count vector = first_column / kLanes<T> + Share::vector();
    UNROLLED for (int i = 0; i < Share::kCount; ++i) {
      const Count row = Share::row(i);
      copy(Share::in(stage.right, i), a.right, ((first + row) * a.groups + group) * a.output_vectors + vector,
           row < available && vector < a.output_vectors);
    }
  }

  DEVICE void emit(Count pixel, Count column, const Quad<typename K::Sum>& sums) const {
    const Count output = first_column + column;
    if (output >= a.outputs) return;
    write(a.target, part * a.target_pixels + pixel, group * a.outputs + output, a.outputs - output, sums);
  }

  // A thread's share of an array whose rows are the depth. Each warp has a vector's worth of them.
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

  const Product& a;
  Digits index;
  const Count first_column;
  const Windows windows;
  const Count group, first_row, part;
};

template <typename Math, typename Tile, typename Loader>
DEVICE void run(Convolve<Math, Tile, Loader>, const Product& a) {
  using K = Convolve<Math, Tile, Loader>;
  constexpr int kWidth = kLanes<typename K::T>, kWindows = K::kRows / kWarp;
  const Block<K> block(a);
  const Count terms = block.terms(), places = a.windows.places;

  // A thread keeps its windows, and moves through their terms. Rows past the end repeat the last one.
  const Count row = threadIdx.x / K::kSlabVectors, vector = threadIdx.x % K::kSlabVectors;
  Origin windows[kWindows];
  UNROLLED for (int i = 0; i < kWindows; ++i) {
    windows[i] = block.windows.window(least(block.first_row + row + i * kWarp, places - 1));
  }

  const auto fill = [&](K::Stage& stage, Count slab) {
    const Count first = (block.first_slab() + slab) * K::kSlabVectors, of_warp = first + threadIdx.x / kWarp;
    const Term weights = block.term(of_warp), term = block.term(first + vector);
    block.load_right(stage, (weights.tap * a.input_vectors + weights.vector) * kWidth,
                     of_warp < terms ? kWidth : 0);
    UNROLLED for (int i = 0; i < kWindows; ++i) {
      block.load(Loader{}, &stage.left[row + i * kWarp][vector * kWidth], windows[i], term,
                 first + vector < terms);
    }
  };
  const auto emit = [&](Count tile_row, Count column, const Quad<typename K::Sum> sums) {
    Digits place{block.first_row + tile_row};
    if (place.rest >= places) return;
    const Count across = place.take(a.windows.columns.places), down = place.take(a.windows.rows.places);
    block.windows.with_output(place.rest, down, across,
                              [&](Count pixel) { block.emit(pixel, column, sums); });
  };
  multiply<K>(block.slabs_of(ceil_div(terms, K::kSlabVectors)), fill, a.target.channels_last(), emit);
}

template <typename Math, typename Tile, typename Loader>
DEVICE void run(Correlate<Math, Tile, Loader>, const Product& a) {
  using K = Correlate<Math, Tile, Loader>;
  using Share = Block<K>::template Rows<K::kRows>;
  constexpr int kWidth = kLanes<typename K::T>;
  const Block<K> block(a);
  const Count places = a.windows.places;

  // A thread keeps its term, and moves through the windows.
  const Term term = block.term(least(block.first_row / kWidth + Share::vector(), block.terms() - 1));

  const auto fill = [&](K::Stage& stage, Count slab) {
    const Count first = (block.first_slab() + slab) * K::kDepth + threadIdx.x / kWarp * kWidth;
    block.load_right(stage, first, places - least(first, places));
    UNROLLED for (int i = 0; i < Share::kCount; ++i) {
      const Count place = first + Share::row(i);
      block.load(Loader{}, Share::in(stage.left, i), block.windows.window(place), term, place < places);
    }
  };
  const auto emit = [&](Count tile_row, Count column, const Quad<typename K::Sum> sums) {
    const Count row = block.first_row + tile_row;
    if (row < a.target_pixels) block.emit(row, column, sums);
  };
  multiply<K>(block.slabs_of(ceil_div(places, K::kDepth)), fill, true, emit);
}

}  // namespace visionops::cuda
