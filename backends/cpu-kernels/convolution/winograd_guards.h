// What keeps Winograd's method from values that it would get wrong.
//
// Its transforms mix all the pixels of a tile, and rely on their cancelling again. So each output is off by a
// few units in the last place of the tile's largest value, even one that lies outside the output's window;
// exact sums come out inexact; and a NaN fills the tile. All such work goes to the direct method.
#pragma once

#include "indirection.h"
#include "winograd_blocks.h"

namespace visionops::VISIONOPS_ISA {

// The size of a float as the bits of its absolute value. They sort as sizes do, with NaN above infinity, and
// their differences are roughly logarithms.
template <typename T>
struct Magnitudes {
  using Bits = Signed<T>;

  static constexpr Bits power_of_two(int exponent) {
    return doublings(exponent + std::numeric_limits<T>::max_exponent - 1);
  }
  // The difference that a factor of 2^count makes.
  static constexpr Bits doublings(int count) { return Bits{count} << (std::numeric_limits<T>::digits - 1); }

  ALWAYS_INLINE static Vec<Bits> of(Vec<T> values) {
    return std::bit_cast<Vec<Bits>>(values) & std::numeric_limits<Bits>::max();
  }
  ALWAYS_INLINE static Vec<Bits> larger(Vec<Bits> a, Vec<Bits> b) { return a > b ? a : b; }
  static Bits largest(Vec<Bits> values) {
    return std::ranges::max(std::bit_cast<std::array<Bits, kLanes<T>>>(values));
  }
};

// Whether weights look like the result of training. Those that somebody wrote down, such as Sobel's or a box,
// are expected to cancel or to count exactly. The answer is kept with their packed forms.
template <typename T>
bool suits_winograd(Host& host, const Weights& weights);

// Of a whole, dense image.
template <typename T>
bool holds_only_whole_numbers(Host& host, const ImageView& image);

// Finds the outputs whose tile holds a value far larger than any in their own window, or one that is not
// finite. That is a property of the output and its tile, however tiles are dealt out to tasks.
template <typename T>
class OutlierScreen {
 public:
  OutlierScreen(Host& host, const Tiling& tiling, const Grid& grid);

  // `input` holds `channels` channels of all that `cells` read. The result lasts until the worker's next
  // call.
  std::span<const Indirection> swamped_outputs(const Block& cells, const Patch<T>& input, Index channels,
                                               const Patch<T>& output, int worker) const;

 private:
  const Tiling& tiling_;
  bool has_empty_windows_;
  // For each input pixel, the largest among its channels.
  PerWorker<Signed<T>> magnitudes_;
  IndirectionBuffer indirection_;
};

// Whether a slice of a weight gradient is lost in the rounding of the sums that it was transformed from, of
// which `largest_sum` is the magnitude of the largest. `tile` holds the slice, `pitch` elements to an input
// and a tap.
template <typename T>
bool is_swamped(const Weights::Slice& slice, Index inputs, Index taps, const T* tile, Index pitch,
                Signed<T> largest_sum);

}  // namespace visionops::VISIONOPS_ISA
