// Depthwise convolution by a sliding window: a strip of a row's outputs stays in registers, and each input
// pixel is loaded once for all the taps of a row that meet it.
#pragma once

#include "../common/patch.h"
#include "filter.h"
#include "slide.h"

namespace visionops::VISIONOPS_ISA {

// Packed as [vector of channels][tap][lane].
class DepthwiseFilter {
 public:
  // For the usual widths and strides. The lanewise GEMM has the rest.
  static bool suits(const Weights& weights, const Slide& rows, const Slide& columns);

  DepthwiseFilter(Host& host, const Weights& weights, const Slide& rows, const Slide& columns,
                  const Tensor& bias);

  // As many channels as have their weights in L1 at once, in whole vectors.
  static Index most_channels(Index taps);

  // Both patches start at the block's first channel, which starts a vector. It has `most_channels` at most.
  void apply(const Block& block, const Patch<float>& input, const Patch<float>& output,
             const Finish<float>& finish) const;

 private:
  Slide rows_, columns_;
  Index taps_;
  Bias<float> bias_;
  float* packed_;
};

}  // namespace visionops::VISIONOPS_ISA
