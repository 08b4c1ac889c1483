// conv2d and conv2dTranspose. Each is the other's gradient with respect to x.
#include "convolution.h"

#include "../operators.h"
#include "epilogue.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Both operators as a conv2d whose windows slide over the `wide` image, one for each pixel of the `narrow`
// one.
class Windows {
 public:
  explicit Windows(const Call& call)
      : transposed(call.is_transposed()),
        call_(call),
        wide_(transposed ? call.y : call.x),
        narrow_(transposed ? call.x : call.y) {}

  const bool transposed;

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

  WeightGradient weight_gradient(const ImageView& wide, const ImageView& narrow) const {
    return {wide, narrow, rows(), columns(), weights(call_.out.weight), call_.out.weight.accumulate};
  }

 private:
  Slide rows() const { return Slide::convolving(call_.rows, wide_.height, narrow_.height); }
  Slide columns() const { return Slide::convolving(call_.columns, wide_.width, narrow_.width); }
  Weights weights(const Tensor& tensor) const {
    WeightStrides strides = call_.weight;
    if (transposed) std::swap(strides.output, strides.input);
    return Weights::of(tensor, call_, strides, narrow_.channels, wide_.channels);
  }

  const Call& call_;
  const Image &wide_, &narrow_;
};

}  // namespace

template <typename T>
void convolution(const Call& call, Host& host) {
  const Windows windows(call);
  const ImageView x = ImageView::of(call.in.x, call.x);
  const Target y = forward_target(call);
  convolve<T>(host, windows.transposed ? windows.scatter(x, y) : windows.gather(x, y));
}

template <typename T>
void convolution_backward(const Call& call, Host& host) {
  const Windows windows(call);
  const SumGradient<T> gradient(call, host);
  const ImageView x = ImageView::of(call.in.x, call.x), &dy = gradient.view();
  if (call.out.x) {
    const Target dx = Target::of(call.out.x, call.x);
    convolve<T>(host, windows.transposed ? windows.gather(dy, dx) : windows.scatter(dy, dx));
  }
  if (x.empty() || dy.empty()) return clear_unless_accumulating(host, call.out.weight);
  if (call.out.weight) {
    differentiate_weights<T>(
        host, windows.transposed ? windows.weight_gradient(dy, x) : windows.weight_gradient(x, dy));
  }
}

template RunKernel convolution<float>;
template RunKernel convolution<double>;
template RunKernel convolution<std::uint32_t>;
template RunKernel convolution<std::uint64_t>;
template RunKernel convolution_backward<float>;
template RunKernel convolution_backward<double>;

}  // namespace visionops::VISIONOPS_ISA
