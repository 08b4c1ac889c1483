// The calls of conv2d, conv2dTranspose and deformableConv2d, and of their gradients.
#pragma once

#include "activation.h"
#include "image.h"

namespace visionops {

// Tap k of window i lies at i * stride + k * dilation - padding.
struct Window {
  Index kernel, stride, dilation, padding;
};

struct WeightStrides {
  Index output, input, row, column;
};

struct ConvolutionParams {
  // Of use only if the planner is still ok.
  static ConvolutionParams read(Planner& planner);

  bool transposed, backward, has_epilogue;
  DType dtype;
  Image x, y;
  WeightStrides weight;
  Window rows, columns;
  Index groups;
  Activation activation;
  Index deformable_groups, images_per_pass;
};

// One conv2d of `conv2dChain@1`. It reads the last one's result, and only the final one takes a residual.
struct ConvolutionStage {
  static constexpr Index kMost = 8;

  static std::span<const ConvolutionStage> read_all(Planner& planner);

  ConvolutionParams params;
  // Positions among the call's inputs.
  Index weight, bias;
};

struct ConvolutionTensors {
  Tensor x, y, dy, weight, bias, residual, offset, mask;

  static ConvolutionTensors of(Operands all) {
    return {all["x"],    all["y"],        all["dy"],     all["weight"],
            all["bias"], all["residual"], all["offset"], all["mask"]};
  }
};

using ConvolutionCall = NamedCall<ConvolutionParams, ConvolutionTensors>;

}  // namespace visionops
