#include "filter.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A chunk of this many inputs times taps fills a small part of L2. It grows where each output uses only some
// of the taps, so that a register tile's sum stays long enough to pay for storing it.
constexpr Index kChunkLength = 512;
constexpr Index kShortestSum = 256;

}  // namespace

template <typename T>
Filter<T>::Filter(Host& host, const Weights& weights, const Panels<T>& panels, const Tensor& bias,
                  Index taps_in_use)
    : weights_(weights), panels_(panels), bias_(host, bias) {
  const Index inputs = weights.inputs.size;
  const Index taps = weights.taps();
  const Index longest = (panels.pairing == Pairing::kDot ? kLanes<T> : 1) *
                        std::max(kChunkLength / taps, kShortestSum / std::max<Index>(taps_in_use, 1));
  chunk_ = round_up(Split::at_most(std::max<Index>(inputs, 1), longest).longest(), kCacheLine / sizeof(T));
  chunks_ = std::max<Index>(1, ceil_div(inputs, chunk_));
  packed_ = nullptr;
  if (inputs == 0) return;

  const Index elements = panels.count() * padded(inputs) * taps * row_length(0);
  const auto packing = host.packing(
      weights.position, weights.key(Weights::kDirect, {static_cast<Index>(panels.pairing), chunk_}),
      elements * sizeof(T));
  packed_ = static_cast<T*>(packing.data);
  if (packing.filled) return;
  const Index tasks = panels.count() * chunks_;
  const PerWorker<T> tiles(host, chunk(0).size() * taps * WeightTile<T>::kPitch, tasks);
  parallel(host, tasks,
           [&](Index task, int worker) { pack(task / chunks_, chunk(task % chunks_), tiles[worker]); });
}

template <typename T>
Index Filter<T>::row_length(Index panel) const {
  return panels_.pairing == Pairing::kDot ? weights_.outputs.size : panels_.vectors(panel) * kLanes<T>;
}

template <typename T>
T* Filter<T>::packed(Index panel, Range inputs) const {
  return packed_ + weights_.taps() * (panel * padded(weights_.inputs.size) * row_length(0) +
                                      inputs.begin * row_length(panel));
}

template <typename T>
void Filter<T>::pack(Index panel, Range inputs, T* tile) const {
  constexpr int N = kLanes<T>;
  const WeightTile<T> weights(weights_, panels_.channels(panel), inputs, tile);
  const Index length = row_length(panel);
  T* to = packed(panel, inputs);
  for (Index tap = 0; tap < weights_.taps(); ++tap, to += padded(inputs.size()) * length) {
    if (inputs.size() < padded(inputs.size()))
      std::fill_n(to + inputs.size() / N * N * length, N * length, T{});
    for (Index i = 0; i < inputs.size(); ++i) {
      const T* from = weights.at(i, tap);
      if (panels_.pairing == Pairing::kDot) {
        // Here a vector holds consecutive inputs of one output.
        for (Index o = 0; o < length; ++o) to[(i / N * length + o) * N + i % N] = from[o];
      } else {
        for (Index o = 0; o < length; o += N) store(to + i * length + o, load<Vec<T>>(from + o));
      }
    }
  }
}

template <typename T>
void Filter<T>::apply(Index panel, std::span<const Indirection> regions, const T* source, Index input_step,
                      T* target, const Finish<T>& finish) const {
  const bool dots = panels_.pairing == Pairing::kDot;
  assert(panel < panels_.count());
  const Index length = row_length(panel);
  const Index together = dots ? kLanes<T> : 1;
  const Index vectors = dots ? length : length / kLanes<T>;
  const T* bias = bias_.from(panels_.channels(panel).begin);
  Index pixel_taps = 0;
  for (const Indirection& region : regions)
    pixel_taps += region.pixels * region.rows.count * region.columns.count;

  for (Index index = 0; index < chunks_; ++index) {
    const Range inputs = chunk(index);
    const T* weights = packed(panel, inputs);
    const Index tap_length = padded(inputs.size()) * length;
    const Index chunk_length = weights_.taps() * tap_length;
    const Index wanted_next = std::min(chunk_length, 2 * kChunkLength * length) * sizeof(T);
    auto prefetcher = Prefetcher::over(weights + chunk_length, wanted_next, pixel_taps * inputs.size());
    const auto in_elements = [&](Loop taps) {
      return Loop{taps.count, taps.a_step, taps.b_step * tap_length};
    };
    Finish<T> own = index == chunks_ - 1 ? finish : finish.unfinished();
    if (index > 0) own.addend = target;
    for (const Indirection& region : regions) {
      gemm<T>(panels_.pairing,
              {.a = source + inputs.begin * input_step,
               .a_rows = region.input_offsets,
               .b = weights + region.first_tap * tap_length,
               .c = target,
               .c_rows = region.output_offsets,
               .rows = region.pixels,
               .vectors = vectors,
               .loops = {Loop{ceil_div(inputs.size(), together), input_step * together, length * together},
                         in_elements(region.columns), in_elements(region.rows)},
               .last_a_lanes = dots ? (inputs.size() - 1) % kLanes<T> + 1 : kLanes<T>,
               .bias = index == 0 ? bias : nullptr,
               .finish = own},
              prefetcher);
    }
  }
}

template class Filter<float>;
template class Filter<double>;
template class Filter<std::uint32_t>;
template class Filter<std::uint64_t>;

}  // namespace visionops::VISIONOPS_ISA
