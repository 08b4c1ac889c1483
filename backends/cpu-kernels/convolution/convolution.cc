// conv2d and conv2dTranspose. Each is the other's gradient with respect to x.
#include "convolution.h"

#include "epilogue.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Both operators as a conv2d whose windows slide over the `wide` image, one for each pixel of the `narrow`
// one.
class Problems {
 public:
  explicit Problems(const ConvolutionCall& call)
      : call_(call),
        x_(ImageView::of(call.in.x, call.x)),
        wide_(call.transposed ? call.y : call.x),
        narrow_(call.transposed ? call.x : call.y) {}

  Convolution forward(const Epilogue& epilogue) const {
    const Target y = forward_target(call_, epilogue);
    return call_.transposed ? scatter(x_, y) : gather(x_, y);
  }

  Convolution input_gradient(const ImageView& dy) const {
    const Target dx = Target::of(call_.out.x, call_.x);
    return call_.transposed ? gather(dy, dx) : scatter(dy, dx);
  }

  WeightGradient weight_gradient(const ImageView& dy) const {
    const Tensor& gradient = call_.out.weight;
    if (call_.transposed) return {dy, x_, rows(), columns(), weights(gradient), gradient.accumulate};
    return {x_, dy, rows(), columns(), weights(gradient), gradient.accumulate};
  }

 private:
  Convolution gather(const ImageView& wide, const Target& narrow) const {
    return {wide, weights(call_.in.weight), rows(), columns(), narrow, call_.in.bias};
  }

  Convolution scatter(const ImageView& narrow, const Target& wide) const {
    return {narrow,
            weights(call_.in.weight).transposed(),
            Slide::transposing(call_.rows, narrow_.height, wide_.height),
            Slide::transposing(call_.columns, narrow_.width, wide_.width),
            wide,
            call_.in.bias};
  }

  Slide rows() const { return Slide::convolving(call_.rows, wide_.height, narrow_.height); }
  Slide columns() const { return Slide::convolving(call_.columns, wide_.width, narrow_.width); }
  Weights weights(const Tensor& tensor) const {
    WeightStrides strides = call_.weight;
    if (call_.transposed) std::swap(strides.output, strides.input);
    return Weights::of(tensor, call_, strides, narrow_.channels, wide_.channels);
  }

  const ConvolutionCall& call_;
  ImageView x_;
  const Image &wide_, &narrow_;
};

struct ConvolutionPlan {
  ConvolutionParams params;
  EpiloguePlan epilogue = {};
  Algorithm forward = {}, input_gradient = {}, weight_gradient = {};
};

}  // namespace

void prepare_convolution(Planner& planner) {
  ConvolutionPlan plan{ConvolutionParams::read(planner)};
  plan.epilogue = read_epilogue(planner, plan.params);
  const Param setting = planner.settings["winograd"];
  const Winograd winograd =
      setting.is_present() && !setting.flag() ? Winograd::kNever : Winograd::kWhereCheaper;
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
