// From a call of conv2d or conv2dTranspose to the problems that it poses.
#pragma once

#include "convolution.h"
#include "epilogue.h"

namespace visionops::VISIONOPS_ISA {

inline Winograd winograd_setting(const Planner& planner) {
  const Param setting = planner.settings["winograd"];
  return setting.is_present() && !setting.flag() ? Winograd::kNever : Winograd::kWhereCheaper;
}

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

}  // namespace visionops::VISIONOPS_ISA
