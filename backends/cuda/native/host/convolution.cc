// conv2d and conv2dTranspose. Each is the other's gradient with respect to x.
#include <numeric>

#include "problems.h"

namespace visionops::cuda {
namespace {

Axis axis_of(const Window& w, Index inputs, Index outputs, bool transposed) {
  const Index input_dilation = transposed ? w.stride : 1;
  const Index common = std::gcd(input_dilation, w.dilation);
  const Index tap_step = input_dilation / common;
  const Index taps = ceil_div(w.kernel, tap_step);
  return {.inputs = counted(inputs),
          .outputs = counted(outputs),
          .kernel = counted(w.kernel),
          .stride = counted(w.stride),
          .dilation = counted(w.dilation),
          .padding = counted(w.padding),
          .transposed = transposed,
          .phases = counted(std::min(input_dilation, outputs)),
          .places = counted(ceil_div(outputs, input_dilation)),
          .tap_step = counted(tap_step),
          .gap = counted(w.dilation / common),
          .max_taps = counted(taps),
          .fewer_taps = counted(taps - 1)};
}

Packed gemm_form(const Problem& p) {
  return {Form::of_vectors(p.dtype, p.weights.inputs), Form::of_vectors(p.dtype, p.weights.outputs)};
}

void convolve(Job& job, const Problem& p, const Target& target) {
  if (p.weights.outputs <= kMaxDirectOutputs) return direct_convolution(job, p, target);
  gemm_convolution(job, p, gemm_form(p), {}, target);
}

void weight_gradient(Job& job, const Problem& p, StagedInput& dy) {
  if (p.weights.outputs <= kMaxDirectGradientOutputs ||
      p.weights.inputs * p.weights.outputs <= kMaxDirectGradientPairs)
    return direct_weight_gradient(job, p, dy);
  gemm_weight_gradient(job, p, gemm_form(p), {}, dy);
}

}  // namespace

// float16 would round a gradient that has been scaled, and that may be done only once, at the end.
DType element_of(const ConvolutionCall& call) {
  const Activation::Kind kind = call.activation.kind;
  const bool is_scaled = call.in.dy && (kind == Activation::kLeakyRelu || kind == Activation::kSigmoid);
  return is_scaled || call.dtype == DType::kInt8 ? sums_of(call.dtype) : call.dtype;
}

Sliding sliding(const ConvolutionParams& windows, const Image& input, const Image& output, bool transposed) {
  const Axis rows = axis_of(windows.rows, input.height, output.height, transposed);
  const Axis columns = axis_of(windows.columns, input.width, output.width, transposed);
  return {{}, counted(input.batch), rows, columns, counted(input.batch * rows.places * columns.places)};
}

Sliding pointwise(Index images) {
  ConvolutionParams windows{};
  windows.rows = {1, 1, 1, 0};
  windows.columns = windows.rows;
  const Image pixels{images, 0, 1, 1, true};
  return sliding(windows, pixels, pixels);
}

void run_convolution(const Call& given, Job& job) {
  const ConvolutionCall call(given);
  job.tf32 = job.tf32 && call.dtype == DType::kFloat32;
  const bool transposed = call.transposed;
  const bool has_terms = !is_empty(call.x) && !is_empty(call.y);
  const DType dtype = element_of(call);
  const Weights weights = Weights::of(call, call.in.weight);
  StagedInput x(job, call.in.x, call.x);
  if (call.out.y) {
    if (!has_terms) return write_zeros(job, forward_target(call), pixels_of(call.y));
    return convolve(job, {x, sliding(call, call.x, call.y, transposed), weights, dtype},
                    forward_target(call));
  }

  differentiate_epilogue(job, call);
  if (!has_terms) {
    job.clear_unless_accumulating(call.out.x);
    job.clear_unless_accumulating(call.out.weight);
    return;
  }
  StagedInput dy(job, sum_gradient(call), call.y);
  if (call.out.x) {
    convolve(job, {dy, sliding(call, call.y, call.x, !transposed), weights.transposed(), dtype},
             target_of(call.out.x, call.x));
  }
  if (!call.out.weight) return;
  const Weights gradient = Weights::of(call, call.out.weight);
  if (transposed)
    return weight_gradient(job, {dy, sliding(call, call.y, call.x), gradient.transposed(), dtype}, x);
  weight_gradient(job, {x, sliding(call, call.x, call.y), gradient, dtype}, dy);
}

}  // namespace visionops::cuda
