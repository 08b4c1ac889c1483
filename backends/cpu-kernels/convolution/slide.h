// Which taps meet which pixels, along one axis. Padding and inserted zeros are never stored or multiplied:
// outputs are sorted into runs that share the taps that land on real pixels.
#pragma once

#include <span>

#include "../common/work.h"
#include "addon/native/operators/convolution.h"

namespace visionops::VISIONOPS_ISA {

// Tap k of output o reads position o * stride + k * dilation - padding, of an input whose pixels lie
// `input_dilation` apart. A convolution has an input dilation of 1, and a transposed one a stride of 1.
struct Slide {
  Index kernel, stride, dilation, padding, input_dilation;
  Index inputs, outputs;
  // From one tap that lands on a pixel to the next: in taps, and in input pixels.
  Index tap_step, gap;

  // `outputs` outputs, `input_dilation` apart, that use the same `taps` taps, `tap_step` apart.
  struct Run {
    Index first_output, outputs;
    Index first_tap, taps;
    // What the first tap of the first output reads.
    Index first_input;
  };

  static Slide convolving(const Window& window, Index inputs, Index outputs);
  // The adjoint of `convolving`, given a flipped kernel.
  static Slide transposing(const Window& window, Index inputs, Index outputs);

  // For a stride of 1.
  Slide adjoint() const { return transposing({kernel, 1, dilation, padding}, outputs, inputs); }

  // The inputs that a range of outputs can read, and the most that any range of that length can.
  Range reach(Range range) const;
  Range longest_reach(Index length) const;

  // Every output is in exactly one run. `runs` needs room for one an output.
  std::span<const Run> runs_by_output(Range range, Run* runs) const;

  // Every tap has one run at most. `runs` needs room for one a tap, and the input dilation must be 1.
  std::span<const Run> runs_by_tap(Range range, Run* runs) const;

  // The most taps of one output that land on a pixel.
  Index most_taps() const { return std::min(ceil_div(kernel, tap_step), ceil_div(inputs, gap)); }

  // The pairs of an output and a tap that land on a pixel.
  double products() const;

 private:
  Range outputs_of_tap(Index tap) const;
};

}  // namespace visionops::VISIONOPS_ISA
