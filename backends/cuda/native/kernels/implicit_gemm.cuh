// The two GEMMs that dense convolutions and their gradients come down to.
#pragma once

#include "gemm.cuh"
#include "im2col.cuh"

namespace visionops::cuda {

template <typename Math, typename Tile, typename Loader>
DEVICE void run(ImplicitGemm<Math, Tile, Loader>, const GemmArguments& args) {
  using K = ImplicitGemm<Math, Tile, Loader>;
  constexpr int kWidth = kLanes<typename K::T>;
  const Block<K> block(args);
  DEBUG_ASSERT(args.tiles_down == ceil_div(args.windows.places, K::kM));
  const Count terms = block.terms();
  const Count places = args.windows.places;

  const PixelRows<K, Loader> a(block);
  const auto load_tiles = [&](K::Stage& stage, Count k_tile) {
    const Count of_warp = (block.first_k_tile() + k_tile) * K::kKVectors + threadIdx.x / kWarp;
    const Term weights = block.term(of_warp);
    block.load_b(stage, (weights.tap * args.input_vectors + weights.vector) * kWidth,
                 of_warp < terms ? kWidth : 0);
    a.load(stage, k_tile);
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
  const Block<K> block(args);
  DEBUG_ASSERT(is_plain(args.windows));
  DEBUG_ASSERT(args.target.channels_last() && args.target_pixels == block.terms() * kLanes<typename K::T>);
  DEBUG_ASSERT(args.tiles_down == ceil_div(args.target_pixels, K::kM));
  const Count places = args.windows.places;

  const TermRows<K, Loader> a(block);
  const auto load_tiles = [&](K::Stage& stage, Count k_tile) {
    const Count first = block.first_of_warp(k_tile);
    block.load_b(stage, first, places - minimum(first, places));
    a.load(stage, k_tile);
  };
  const auto store_c = [&](Count tile_row, Count column, const Quad<typename K::Sum> sums) {
    const Count row = block.first_row + tile_row;
    if (row < args.target_pixels) block.store_c(row, column, sums);
  };
  block_gemm<K>(block.k_tiles_of(ceil_div(places, K::kK)), load_tiles, true, store_c);
}

}  // namespace visionops::cuda
