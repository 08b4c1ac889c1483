// Weights, and the packed forms in which kernels read them and write their gradients.
#pragma once

#include "images.h"

namespace visionops::cuda {

struct Weights {
  // Of the call's own operator, from x to y.
  static Weights of(const ConvolutionCall& call, const Tensor& tensor);
  // From y to x.
  Weights transposed() const;

  Index taps() const { return rows * columns; }

  Tensor tensor;
  // The channels are those of one group.
  Index groups, inputs, outputs, rows, columns;
  WeightStrides strides;
  Index group_stride;
};

// [tap][input][group][output]; or `unfolded`, [output][group][tap][input].
struct Packed {
  // With the padding and the dtype of the images on either side.
  Form input, output;
  bool unfolded = false;

  Index inputs(const Weights& w) const { return w.inputs / input.segment * input.padded; }
  Index outputs(const Weights& w) const { return w.outputs / output.segment * output.padded; }
  Index elements(const Weights& w) const { return w.taps() * inputs(w) * w.groups * outputs(w); }
};

// Kept with the call's weight until that changes.
const void* pack(Job& job, const Weights& weights, const Packed& form);

// Adds up `count` packed gradients, into the tensor.
void unpack(Job& job, void* partials, Count count, const Packed& form, const Weights& gradient);

}  // namespace visionops::cuda
