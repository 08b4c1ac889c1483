// conv2d and conv2dTranspose. Each is the other's gradient with respect to x.
#include "problems.h"

namespace visionops::VISIONOPS_ISA {
namespace {

struct ConvolutionPlan {
  ConvolutionParams params;
  EpiloguePlan epilogue = {};
  Algorithm forward = {}, input_gradient = {}, weight_gradient = {};
};

}  // namespace

void prepare_convolution(Planner& planner) {
  ConvolutionPlan plan{ConvolutionParams::read(planner)};
  plan.epilogue = read_epilogue(planner, planner.params, plan.params);
  const Winograd winograd = winograd_setting(planner);
  if (!planner.ok()) return;
  const ConvolutionCall call(plan.params, planner.inputs, planner.outputs);
  const Problems problems(call);
  if (call.backward) {
    const ImageView dy = ImageView::of(call.in.dy, call.y);
    with_float_type(call.dtype, [&]<typename T>() {
      plan.input_gradient = choose_algorithm<T>(problems.input_gradient(dy), winograd);
      plan.weight_gradient = choose_algorithm<T>(problems.weight_gradient(dy), winograd);
    });
  } else {
    with_compute_type(call.dtype, [&]<typename T>() {
      plan.forward = choose_algorithm<T>(problems.forward({}), winograd);
    });
  }
  planner.keep(plan);
}

void run_convolution(const Call& call, Host& host) {
  const auto& plan = call.state<ConvolutionPlan>();
  const ConvolutionCall named(plan.params, call.inputs, call.outputs);
  with_epilogue(plan.epilogue, call, host, [&](const Epilogue& epilogue) {
    with_compute_type(named.dtype, [&]<typename T>() {
      convolve<T>(host, Problems(named).forward(epilogue), plan.forward);
    });
  });
}

void run_convolution_backward(const Call& call, Host& host) {
  const auto& plan = call.state<ConvolutionPlan>();
  const ConvolutionCall named(plan.params, call.inputs, call.outputs);
  const Problems problems(named);
  with_float_type(named.dtype, [&]<typename T>() {
    const SumGradient<T> gradient(named, host);
    const ImageView& dy = gradient.view();
    if (named.out.x) convolve<T>(host, problems.input_gradient(dy), plan.input_gradient);
    if (!named.in.x || !named.in.dy) return clear_unless_accumulating(host, named.out.weight);
    if (named.out.weight) differentiate_weights<T>(host, problems.weight_gradient(dy), plan.weight_gradient);
  });
}

}  // namespace visionops::VISIONOPS_ISA
