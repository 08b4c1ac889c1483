// Weights packed for the GEMM, and their product with windows of pixels.
#pragma once

#include <span>

#include "weights.h"

namespace visionops::VISIONOPS_ISA {

// The part of an indirection buffer for one region: output pixels that use the same rectangle of taps.
struct Indirection {
  // For each pixel: where its first tap reads, and where its result goes.
  const Index *input_offsets, *output_offsets;
  Index pixels;
  Index first_tap;
  // Their steps in B are counted in taps.
  Loop rows, columns;
};

// A bias in the compute type, or nothing. Zeros follow it to the end of any vector: what else lies there
// might be subnormal, and slow down every product.
template <typename T>
class Bias {
 public:
  Bias(Host& host, const Tensor& bias)
      : padded_(host, bias && (bias.dtype != kDType<T> || bias.elements % kLanes<T>)
                          ? bias.elements + kLanes<T>
                          : 0),
        values_(static_cast<const T*>(bias.data)) {
    if (!padded_.data()) return;
    values_ = padded_.data();
    const ImageView view{bias.data, bias.dtype, {}, {}, {}, {bias.elements, 1}};
    parallel(host, 1, [&](Index, int) {
      read_tile(view, padded_.data(), bias.elements);
      store(padded_.data() + bias.elements, Vec<T>{});
    });
  }

  const T* from(Index channel) const { return values_ ? values_ + channel : nullptr; }

 private:
  Scratch<T> padded_;
  const T* values_;
};

// Packed as [panel][chunk of inputs][tap][input][channel]. A chunk stays in cache while all pixels pass by.
template <typename T>
class Filter {
 public:
  // No output uses more than `taps_in_use` taps.
  Filter(Host& host, const Weights& weights, const Panels<T>& panels, const Tensor& bias, Index taps_in_use);

  // `input_step` leads from one of a group's inputs to the next in `source`.
  void apply(Index panel, std::span<const Indirection> regions, const T* source, Index input_step, T* target,
             const Finish<T>& finish) const;

 private:
  Range chunk(Index index) const {
    return Range{index * chunk_, (index + 1) * chunk_}.clipped(weights_.inputs.size);
  }
  // Dots take whole vectors of inputs, and the last is filled up with zeros.
  Index padded(Index inputs) const {
    return panels_.pairing == Pairing::kDot ? round_up(inputs, kLanes<T>) : inputs;
  }
  // Elements for each input and tap.
  Index row_length(Index panel) const;
  T* packed(Index panel, Range inputs) const;
  void pack(Index panel, Range inputs, T* tile) const;

  const Weights& weights_;
  const Panels<T>& panels_;
  Bias<T> bias_;
  Index chunk_, chunks_;
  T* packed_;
};

}  // namespace visionops::VISIONOPS_ISA
