// conv2d and conv2dTranspose. Each is the other's gradient with respect to x.
#include <numeric>

#include "problems.h"

namespace visionops::cuda {
namespace {

Axis axis_of(const Window& w, Index inputs, Index outputs, bool transposed) {
  const Index spread = transposed ? w.stride : 1, common = std::gcd(spread, w.dilation);
  const Index tap_step = spread / common, taps = ceil_div(w.kernel, tap_step);
  return {.inputs = counted(inputs),
          .outputs = counted(outputs),
          .kernel = counted(w.kernel),
          .stride = counted(w.stride),
          .dilation = counted(w.dilation),
          .before = counted(w.padding),
          .transposed = transposed,
          .phases = counted(std::min(spread, outputs)),
          .places = counted(ceil_div(outputs, spread)),
          .tap_step = counted(tap_step),
          .gap = counted(w.dilation / common),
          .most_taps = counted(taps),
          .fewer_taps = counted(taps - 1)};
}

Packed dense_form(const Problem& p) {
  return {Form::of_vectors(p.dtype, p.weights.inputs), Form::of_vectors(p.dtype, p.weights.outputs)};
}

// The slimmest tile has 32 outputs, and the narrow kernels do a quarter to a third of its work in the same
// time.
void convolve(Job& job, const Problem& p, const Target& target) {
  if (p.weights.outputs <= 8) return convolve_narrow(job, p, target);
  convolve_dense(job, p, dense_form(p), {}, target);
}

void correlate(Job& job, const Problem& p, Picture& dy) {
  if (p.weights.outputs <= 4 || p.weights.inputs * p.weights.outputs <= 32)
    return correlate_narrow(job, p, dy);
  correlate_dense(job, p, dense_form(p), {}, dy);
}

// float16 would round a gradient that has been scaled, and that may be done only once, at the end.
DType element_of(const ConvolutionCall& call) {
  const Activation::Kind kind = call.activation.kind;
  const bool is_scaled = call.in.dy && (kind == Activation::kLeakyRelu || kind == Activation::kSigmoid);
  return is_scaled || call.dtype == DType::kInt8 ? sums_of(call.dtype) : call.dtype;
}

}  // namespace

Sliding sliding(const ConvolutionParams& windows, const Image& input, const Image& output, bool transposed) {
  const Axis rows = axis_of(windows.rows, input.height, output.height, transposed);
  const Axis columns = axis_of(windows.columns, input.width, output.width, transposed);
  return {{}, counted(input.batch), rows, columns, counted(input.batch * rows.places * columns.places)};
}

void run_convolution(const Call& given, Job& job) {
  const ConvolutionCall call(given);
  job.tf32 = job.tf32 && call.dtype == DType::kFloat32;
  const bool transposed = call.transposed;
  const bool has_terms = !is_empty(call.x) && !is_empty(call.y);
  const DType dtype = element_of(call);
  const Weights weights = Weights::of(call, call.in.weight);
  Picture x(job, call.in.x, call.x);
  if (call.out.y) {
    if (!has_terms) return write_zeros(job, forward_target(call), pixels_of(call.y));
    return convolve(job, {x, sliding(call, call.x, call.y, transposed), weights, dtype},
                    forward_target(call));
  }

  differentiate_epilogue(job, call);
  if (!has_terms)
    return job.clear_unless_accumulating(call.out.x), job.clear_unless_accumulating(call.out.weight);
  Picture dy(job, sum_gradient(call), call.y);
  if (call.out.x) {
    convolve(job, {dy, sliding(call, call.y, call.x, !transposed), weights.transposed(), dtype},
             target_of(call.out.x, call.x));
  }
  if (!call.out.weight) return;
  const Weights gradient = Weights::of(call, call.out.weight);
  if (transposed) return correlate(job, {dy, sliding(call, call.y, call.x), gradient.transposed(), dtype}, x);
  correlate(job, {x, sliding(call, call.x, call.y), gradient, dtype}, dy);
}

}  // namespace visionops::cuda
