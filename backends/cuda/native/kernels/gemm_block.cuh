// One block's share of an implicit GEMM.
#pragma once

#include "../interface/gemm.h"
#include "access.cuh"
#include "windows.cuh"

namespace visionops::cuda {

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
    DEBUG_ASSERT(args.batch.is_present ||
                 args.windows.input.channels == args.groups * args.input_vectors * kLanes<T>);
    DEBUG_ASSERT(args.outputs <= args.output_vectors * kLanes<T>);
    DEBUG_ASSERT(args.target.channels == (args.batch.is_present ? 1 : Count{args.groups}) * args.outputs);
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

  // The first of this warp's places along K, in one of the block's K tiles.
  DEVICE Count first_of_warp(Count k_tile) const {
    return (first_k_tile() + k_tile) * K::kK + threadIdx.x / kWarp * kLanes<T>;
  }

  // With its vector counted within the group.
  DEVICE Term term(Count number) const {
    const auto [tap, vector] = args.input_vectors.divide(number);
    return windows.term(tap, vector);
  }

  DEVICE Count vector_in_pixel(const Term& term) const {
    return group * (args.batch.is_present ? args.batch.a_step : Count{args.input_vectors}) + term.vector;
  }

  // Puts one vector of A into shared memory, or zeros unless it is `wanted`.
  DEVICE void copy_a(T* to, const Origin& window, const Term& term, bool wanted) const {
    const Count row = window.row + term.down;
    const Count column = window.column + term.across;
    const Count vector = windows.vector_index<T>(window, row, column, vector_in_pixel(term));
    copy(to, args.windows.input.data, vector, wanted && windows.is_inside(row, column));
  }

  // This warp's rows of B: those from `first` on, and zeros after `available` of them.
  DEVICE void load_b(K::Stage& stage, Count first, Count available) const {
    using Share = Rows<K::kN>;
    const Count vector = first_column / kLanes<T> + Share::vector();
    const Count step = args.batch.is_present ? args.batch.b_step : args.output_vectors;
    const Count pitch = args.batch.is_present ? args.batch.b_pitch : args.groups * args.output_vectors;
    UNROLLED for (int i = 0; i < Share::kCount; ++i) {
      const Count row = Share::row(i);
      copy(Share::in(stage.b, i), args.b, (first + row) * pitch + group * step + vector,
           row < available && vector < args.output_vectors);
    }
  }

  DEVICE void store_c(Count pixel, Count column, const Quad<typename K::Sum>& sums) const {
    const Count output = first_column + column;
    if (output >= args.outputs) return;
    const Count first_pixel =
        split * args.target_pixels + (args.batch.is_present ? group * args.windows.places : 0);
    const Count first_channel = args.batch.is_present ? 0 : group * args.outputs;
    write(args.target, first_pixel + pixel, first_channel + output, args.outputs - output, sums);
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

}  // namespace visionops::cuda
