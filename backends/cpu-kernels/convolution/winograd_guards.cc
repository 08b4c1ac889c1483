#include "winograd_guards.h"

#include <atomic>

namespace visionops::VISIONOPS_ISA {
namespace {

// With pixels and weights below these powers of two, no float32 sum of 2^31 transformed products overflows.
constexpr int kLargestPixel = 60;
constexpr int kLargestWeight = 20;

// A tile may hold a value this many doublings above the largest of an output's window. Winograd's error is
// about 1e-6 of a tile's scale, which leaves the output within about 1e-4 of its own.
constexpr int kTileHeadroom = 6;

// A weight gradient's transformed sums may be this many doublings above the largest result at each tap, by
// the same reasoning, and this many above the median result. The second is a judgement: it is far more than
// the spread between a layer's channels, and leaves the median result a few good digits.
constexpr int kTapHeadroom = 7;
constexpr int kMedianHeadroom = 14;

// A filter with no more distinct magnitudes than this, and than a third of its weights, was made by hand. A
// 7x7 Gaussian has 10.
constexpr Index kFewMagnitudes = 16;
// A filter this many times weaker than the strongest has died in training, and may have rounded to a few
// values.
constexpr int kDeadFilterRatio = 1024;

// Whether test(vector) holds in any lane of `count` values. It must not hold for 0.
template <typename T, typename Test>
bool any_value(Host& host, void* data, DType dtype, Index count, const Test& test) {
  // A task is long enough to hide its start, and looks up from its work often enough to stop at once.
  constexpr Index kTaskValues = 1 << 16;
  constexpr Index kStretch = 64 * kLanes<T>;
  const Split parts = Split::at_most(count, kTaskValues);
  std::atomic<bool> found = false;
  with_stored<T>(data, dtype, [&](const auto* values) {
    parallel(host, parts.parts, [&](Index task, int) {
      const Range part = parts[task];
      for (Index first = part.begin; first < part.end && !found; first += kStretch) {
        const Index end = std::min(first + kStretch, part.end);
        Vec<Signed<T>> hits{};
        Index i = first;
        for (; i + kLanes<T> <= end; i += kLanes<T>) hits |= test(load<Vec<T>>(values + i));
        if (i < end) hits |= test(keep_first(load<Vec<T>>(values + i), end - i));
        if (sum_lanes(hits) != 0) found = true;
      }
    });
  });
  return found;
}

template <typename T>
bool any_fraction(Host& host, void* data, DType dtype, Index count) {
  // Adding this rounds a smaller number to a whole one, and larger ones are whole.
  constexpr T kRounder = 1 / std::numeric_limits<T>::epsilon();
  return any_value<T>(host, data, dtype, count, [](Vec<T> values) {
    const Vec<T> size = std::bit_cast<Vec<T>>(Magnitudes<T>::of(values));
    return (size < kRounder) & ((size + kRounder) - kRounder != size);
  });
}

// The distinct magnitudes, but for zero, of one output channel's weights. It stops at one more than `most`.
template <typename T, typename Stored>
Index distinct_magnitudes(const Weights& weights, const Stored* filter, Index most, T* found) {
  Index count = 0;
  for (Index input = 0; input < weights.inputs.size; ++input) {
    for (Index row = 0; row < weights.rows.size; ++row) {
      const Stored* taps = filter + input * weights.inputs.stride + row * weights.rows.stride;
      for (Index column = 0; column < weights.columns.size; ++column) {
        const T size = std::abs(load<Vec<T>>(taps + column * weights.columns.stride)[0]);
        if (size == 0 || std::count(found, found + count, size) > 0) continue;
        found[count++] = size;
        if (count > most) return count;
      }
    }
  }
  return count;
}

template <typename T>
bool has_handmade_filter(const Weights& weights) {
  const Index few = std::min(kFewMagnitudes, weights.inputs.size * weights.taps() / 3);
  T strongest = 0;
  T strongest_handmade = 0;
  with_stored<T>(weights.data, weights.dtype, [&](const auto* data) {
    for (Index channel = 0; channel < weights.channels(); ++channel) {
      const Index origin = weights.slice({channel, channel + 1}, {}).view.origin;
      T magnitudes[kFewMagnitudes + 1] = {};
      const Index count = distinct_magnitudes(weights, data + origin, few, magnitudes);
      const T strength = std::ranges::max(magnitudes);
      strongest = std::max(strongest, strength);
      if (count <= few) strongest_handmade = std::max(strongest_handmade, strength);
    }
  });
  return strongest_handmade * kDeadFilterRatio > strongest;
}

template <typename T>
bool looks_trained(Host& host, const Weights& weights) {
  using M = Magnitudes<T>;
  const Index count = weights.channels() * weights.inputs.size * weights.taps();
  const auto any = [&](const auto& test) {
    return any_value<T>(host, weights.data, weights.dtype, count, test);
  };
  if (!any_fraction<T>(host, weights.data, weights.dtype, count)) return false;
  // A blur is expected to keep signs.
  if (!any([](Vec<T> values) { return values < 0; })) return false;
  if (any([](Vec<T> values) { return M::of(values) > M::power_of_two(kLargestWeight); })) return false;
  bool handmade = true;
  parallel(host, 1, [&](Index, int) { handmade = has_handmade_filter<T>(weights); });
  return !handmade;
}

// Whether the rounding of values up to `largest` ruins a result whose own terms reach only `own`.
template <typename T>
bool swamps(Signed<T> largest, Signed<T> own) {
  using M = Magnitudes<T>;
  return largest > M::power_of_two(kLargestPixel) || largest - M::doublings(kTileHeadroom) > own;
}

bool has_empty_window(const Slide& slide) {
  const auto is_empty = [&](Index output) { return slide.reach({output, output + 1}).size() == 0; };
  return slide.inputs < slide.gap || is_empty(0) || is_empty(slide.outputs - 1);
}

// The magnitudes of a block's pixels: for each, the largest among its channels.
template <typename T>
class PixelMagnitudes {
  using M = Magnitudes<T>;
  using Bits = Signed<T>;
  static constexpr int N = kLanes<T>;

 public:
  // `memory` has room for the block and one more vector.
  PixelMagnitudes(const Block& block, const Patch<T>& input, Index channels, Bits* memory)
      : map_(Patch<Bits>::holding(block, memory, 1)) {
    Vec<Bits> least = splat<Vec<Bits>>(std::numeric_limits<Bits>::max());
    Vec<Bits> most{};
    for (Index n = block.batch.begin; n < block.batch.end; ++n) {
      for (Index row = block.rows.begin; row < block.rows.end; ++row) {
        for (Index column = block.columns.begin; column < block.columns.end; column += N) {
          const T* first = input.data + input.offset(n, row, column);
          const Vec<Bits> sizes = measure(first, input.column_step, block.columns.end - column, channels);
          store(memory + map_.offset(n, row, column), sizes);
          least = sizes < least ? sizes : least;
          most = M::larger(sizes, most);
        }
      }
    }
    smallest = -M::largest(-least);
    largest = M::largest(most);
  }

  Bits smallest, largest;

  Bits at(Index n, Index row, Index column) const { return map_.data[map_.offset(n, row, column)]; }

 private:
  // A lane for each pixel. Lanes past the last pixel repeat it.
  ALWAYS_INLINE static Vec<Bits> measure(const T* first, Index step, Index pixels, Index channels) {
    Vec<Bits> sizes[N];
    const T* starts[N];
    const Index tail = (channels - 1) / N * N;
    UNROLLED for (int p = 0; p < N; ++p) {
      starts[p] = first + std::min<Index>(p, pixels - 1) * step;
      sizes[p] = M::of(keep_first(load<Vec<T>>(starts[p] + tail), channels - tail));
    }
    for (Index c = 0; c < tail; c += N) {
      UNROLLED for (int p = 0; p < N; ++p) sizes[p] = M::larger(sizes[p], M::of(load<Vec<T>>(starts[p] + c)));
    }
    return largest_of_each(sizes);
  }

  // Lane i of the result is the largest lane of vectors[i]. It overwrites them.
  template <int Span = 1>
  ALWAYS_INLINE static Vec<Bits> largest_of_each(Vec<Bits>* vectors) {
    if constexpr (Span == N) {
      return vectors[0];
    } else {
      UNROLLED for (int i = 0; i < N / Span; i += 2) {
        swap_blocks<Span>(vectors[i], vectors[i + 1]);
        vectors[i / 2] = M::larger(vectors[i], vectors[i + 1]);
      }
      return largest_of_each<2 * Span>(vectors);
    }
  }

  Patch<Bits> map_;
};

// The largest magnitude in the tile that computes an output. Neighbouring outputs ask for the same tile.
template <typename T>
class TileMagnitudes {
 public:
  TileMagnitudes(const Tiling& tiling, const PixelMagnitudes<T>& pixels) : tiling_(tiling), pixels_(pixels) {}

  Signed<T> around(const OutputPixel& output) {
    const TileAxis &rows = tiling_.rows, &columns = tiling_.columns;
    const std::array tile{output.image, rows.first_input_for(output.row),
                          columns.first_input_for(output.column)};
    if (tile == last_tile_) return largest_;
    last_tile_ = tile;
    largest_ = 0;
    const auto [n, top, left] = tile;
    for (Index i = 0; i < rows.tile_inputs(); ++i) {
      const Index row = top + i * rows.slide.dilation;
      if (!Range{0, rows.slide.inputs}.contains(row)) continue;
      for (Index j = 0; j < columns.tile_inputs(); ++j) {
        const Index column = left + j * columns.slide.dilation;
        if (Range{0, columns.slide.inputs}.contains(column))
          largest_ = std::max(largest_, pixels_.at(n, row, column));
      }
    }
    return largest_;
  }

 private:
  const Tiling& tiling_;
  const PixelMagnitudes<T>& pixels_;
  std::array<Index, 3> last_tile_{-1, 0, 0};
  Signed<T> largest_ = 0;
};

}  // namespace

template <typename T>
bool suits_winograd(Host& host, const Weights& weights) {
  const Packing kept = host.packing(weights.position, weights.key(Weights::kSuitability), 1);
  auto* const answer = static_cast<std::uint8_t*>(kept.data);
  if (!answer) return false;
  if (!kept.filled) *answer = looks_trained<T>(host, weights);
  return *answer;
}

template <typename T>
bool holds_only_whole_numbers(Host& host, const ImageView& image) {
  assert(image.origin == 0);
  return !any_fraction<T>(host, image.data, image.dtype, image.pixels() * image.channels.size);
}

template <typename T>
OutlierScreen<T>::OutlierScreen(Host& host, const Tiling& tiling, const Grid& grid)
    : tiling_(tiling),
      has_empty_windows_(has_empty_window(tiling.rows.slide) || has_empty_window(tiling.columns.slide)),
      magnitudes_(host, tiling.largest_input(grid, {}).pixels() + kLanes<T>),
      indirection_(host, tiling.rows.slide, tiling.columns.slide, tiling.largest_output(grid, {})) {}

// The two shortcuts look at the whole block, and only ever clear outputs that their own tile would clear.
template <typename T>
std::span<const Indirection> OutlierScreen<T>::swamped_outputs(const Block& cells, const Patch<T>& input,
                                                               Index channels, const Patch<T>& output,
                                                               int worker) const {
  const PixelMagnitudes<T> pixels(tiling_.inputs(cells), input, channels, magnitudes_[worker]);
  if (!swamps<T>(pixels.largest, has_empty_windows_ ? 0 : pixels.smallest)) return {};

  TileMagnitudes<T> tiles(tiling_, pixels);
  const Index row_gap = tiling_.rows.slide.gap;
  const Index column_gap = tiling_.columns.slide.gap;
  return indirection_.of(tiling_.outputs(cells), input, output, worker, [&](const OutputPixel& pixel) {
    Signed<T> own = 0;
    for (Index i = 0; i < pixel.row_taps; ++i) {
      const Index row = pixel.first_input_row + i * row_gap;
      for (Index j = 0; j < pixel.column_taps; ++j) {
        own = std::max(own, pixels.at(pixel.image, row, pixel.first_input_column + j * column_gap));
        if (!swamps<T>(pixels.largest, own)) return false;
      }
    }
    return swamps<T>(tiles.around(pixel), own);
  });
}

template <typename T>
bool is_swamped(const Weights::Slice& slice, Index inputs, Index taps, const T* tile, Index pitch,
                Signed<T> largest_sum) {
  using M = Magnitudes<T>;
  using Lanes = Vec<Signed<T>>;
  if (largest_sum > M::power_of_two(kLargestPixel + kLargestWeight)) return true;
  const Index channels = slice.view.channels.size;
  const Signed<T> faint = largest_sum - M::doublings(kMedianHeadroom);
  // Faint results less clear ones. Zeros, which a dead channel gives, are neither.
  Lanes balance{};
  for (Index tap = 0; tap < taps; ++tap) {
    Lanes largest{};
    for (Index input = 0; input < inputs; ++input) {
      const T* results = tile + (input * slice.input_step + tap * slice.tap_step) * pitch;
      for (Index c = 0; c < channels; c += kLanes<T>) {
        const Lanes sizes = keep_first(M::of(load<Vec<T>>(results + c)), channels - c);
        largest = M::larger(sizes, largest);
        balance = sizes == 0 ? balance : sizes < faint ? balance + 1 : balance - 1;
      }
    }
    if (largest_sum - M::doublings(kTapHeadroom) > M::largest(largest)) return true;
  }
  return sum_lanes(balance) > 0;
}

template bool suits_winograd<float>(Host&, const Weights&);
template bool suits_winograd<double>(Host&, const Weights&);
template bool holds_only_whole_numbers<float>(Host&, const ImageView&);
template bool holds_only_whole_numbers<double>(Host&, const ImageView&);
template class OutlierScreen<float>;
template class OutlierScreen<double>;
template bool is_swamped(const Weights::Slice&, Index, Index, const float*, Index, Signed<float>);
template bool is_swamped(const Weights::Slice&, Index, Index, const double*, Index, Signed<double>);

}  // namespace visionops::VISIONOPS_ISA
