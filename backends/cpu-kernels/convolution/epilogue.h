// What all three convolutions do after their sum, y = activation(sum + bias + residual), and its reverse.
#pragma once

#include "../common/tile.h"
#include "../primitives/fused_epilogue.h"
#include "addon/native/operators/convolution.h"

namespace visionops::VISIONOPS_ISA {

inline Target forward_target(const ConvolutionCall& call, const Epilogue& epilogue) {
  return {ImageView::of(call.out.y, call.y), false, call.in.residual.data, epilogue};
}

inline EpiloguePlan read_epilogue(Planner& planner, const Param& param, const ConvolutionParams& params) {
  if (!params.has_epilogue) return {.curve = Curve::of(params.activation)};
  if (params.activation.kind != Activation::kNone) planner.decline("an epilogue cannot follow an activation");
  return EpiloguePlan::read(planner, param["epilogue"], params.dtype, params.y.channels);
}

// The gradient of the bare sum. Making one also writes the gradients of the bias and the residual, if wanted.
template <typename T>
class SumGradient {
 public:
  SumGradient(const ConvolutionCall& call, Host& host);

  const ImageView& view() const { return view_; }

 private:
  ImageView view_;
  Scratch<T> values_;
};

}  // namespace visionops::VISIONOPS_ISA
