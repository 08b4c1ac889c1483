// Version 2 of the GEMM and the convolutions. A program that is one of the usual activations is applied as
// the sums leave their kernel. Any other is a map of its own, on sums that have not been rounded.
#pragma once

#include "addon/native/operators/convolution.h"
#include "map.h"

namespace visionops::cuda {

struct Epilogue {
  // y has that shape and those strides.
  static Epilogue read(Planner& planner, DType dtype, std::span<const Index> shape,
                       std::span<const Index> strides, Index channel_axis);

  // Where dense sums go. That is y, unless it is float16 and a map is to follow, or it `is_unfit`.
  Tensor sums_for(Job& job, const Tensor& y, bool is_unfit) const;
  // Runs the map, if there is one.
  void finish(Job& job, const Call& call, const Tensor& sums) const;

  Activation activation = {};
  std::optional<MapPlan> map = {};
  std::span<const Index> operands = {};
};

struct FusedConvolution {
  static FusedConvolution read(Planner& planner);

  ConvolutionParams params;
  Epilogue epilogue;
};

template <void (*Convolve)(const Call&, Job&)>
void run_fused(const Call& call, Job& job) {
  const auto& [params, epilogue] = call.state<FusedConvolution>();
  const Tensor sums = epilogue.sums_for(job, call.outputs["y"], false);
  Convolve({call.inputs, Operands({&sums, 1}), &params}, job);
  epilogue.finish(job, call, sums);
}

}  // namespace visionops::cuda
