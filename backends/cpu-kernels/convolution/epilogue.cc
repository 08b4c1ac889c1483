#include "epilogue.h"

#include "../gemm/split_k.h"

namespace visionops::VISIONOPS_ISA {
namespace {

ImageView elements(const Tensor& tensor, Range range) {
  return {tensor.data, tensor.dtype, {}, {}, {}, {range.size(), 1}, range.begin};
}

// Selects and never multiplies by zero, so that a dead unit stops a NaN.
template <typename V>
V through_activation(const Activation& activation, V dy, V y) {
  using T = Element<V>;
  switch (activation.kind) {
    case Activation::kRelu:
      return y > 0 ? dy : V{};
    case Activation::kClamp:
      return ((y > static_cast<T>(activation.low)) & (y < static_cast<T>(activation.high))) ? dy : V{};
    case Activation::kLeakyRelu:
      return y > 0 ? dy : dy * static_cast<T>(activation.slope);
    default:
      return dy * y * (1 - y);
  }
}

// Without an activation there is no `dsum` to fill.
template <typename T>
void reverse_activation(const ConvolutionCall& call, Host& host, Index count, T* dsum) {
  using V = Vec<T>;
  // It lies on the stack, and in L1.
  constexpr Index kPiece = 2048;
  parallel(host, ceil_div(count, kPiece), [&](Index task, int) {
    const Range range = Range{task * kPiece, (task + 1) * kPiece}.clipped(count);
    alignas(kCacheLine) T other[kPiece];
    T* gradient = dsum ? dsum + range.begin : other;
    read_tile(elements(call.in.dy, range), gradient, kPiece);
    if (dsum) {
      read_tile(elements(call.in.y, range), other, kPiece);
      for (Index i = 0; i < range.size(); i += kLanes<T>) {
        store(gradient + i, through_activation(call.activation, load<V>(gradient + i), load<V>(other + i)));
      }
    }
    const Tensor& residual = call.out.residual;
    if (residual) write_tile(gradient, kPiece, {elements(residual, range), residual.accumulate});
  });
}

template <typename T, typename Stored>
void add_pixels(const Stored* from, Extent pixels, Extent channels, T* sums) {
  using V = Vec<T>;
  constexpr int N = kLanes<T>;
  // Added up in a register before they meet the sums in memory.
  constexpr Index kPixelsAtOnce = 16;
  if (pixels.stride != 1) {
    for (Index p = 0; p < pixels.size; p += kPixelsAtOnce) {
      for (Index c = 0; c < channels.size; c += N) {
        V sum{};
        for (Index i = p; i < std::min(p + kPixelsAtOnce, pixels.size); ++i)
          sum += load<V>(from + i * pixels.stride + c);
        store(sums + c, load<V>(sums + c) + sum);
      }
    }
    return;
  }
  for (Index c = 0; c < channels.size; ++c, from += channels.stride) {
    V even{}, odd{};
    Index p = 0;
    for (; p + 2 * N <= pixels.size; p += 2 * N) {
      even += load<V>(from + p);
      odd += load<V>(from + p + N);
    }
    for (; p < pixels.size; p += N) even += keep_first(load<V>(from + p), pixels.size - p);
    sums[c] += sum_lanes(even + odd);
  }
}

template <typename T>
void sum_over_pixels(Host& host, const ImageView& image, const Tensor& bias) {
  // A block is long along the axis that is adjacent in memory, and has a few hundred thousand values at most.
  struct BlockSize {
    Index pixels, channels;
  };
  constexpr BlockSize kPlanar{4096, 32};
  constexpr BlockSize kChannelsLast{256, 1024};
  const BlockSize size = image.columns.stride == 1 ? kPlanar : kChannelsLast;
  const Split pixels = Split::at_most(image.columns.size, size.pixels);
  const Split channels = Split::at_most(image.channels.size, size.channels);
  const auto add = [&](Index piece, Index block, T* sums, int) {
    const Index n = block / pixels.parts;
    const ImageView view = image.crop({{n, n + 1}, {0, 1}, pixels[block % pixels.parts], channels[piece]});
    with_stored<T>(view.data, view.dtype, [&](const auto* data) {
      add_pixels(data + view.origin, view.columns, view.channels, sums);
    });
  };
  const auto finish = [&](Index piece, const T* sums, int) {
    write_tile(sums, 0, {elements(bias, channels[piece]), bias.accumulate});
  };
  SplitK<T>(host, channels.parts, channels.longest(), image.batch.size * pixels.parts).run(add, finish);
}

Index element_count(const ImageView& view) { return view.empty() ? 0 : view.pixels() * view.channels.size; }

}  // namespace

template <typename T>
SumGradient<T>::SumGradient(const ConvolutionCall& call, Host& host)
    : view_(ImageView::of(call.in.dy, call.y)),
      values_(host,
              call.activation.kind == Activation::kNone ? 0 : round_up(element_count(view_), kLanes<T>)) {
  if (view_.empty()) {
    clear_unless_accumulating(host, call.out.bias);
    return;
  }
  if (values_.data() || call.out.residual)
    reverse_activation(call, host, element_count(view_), values_.data());
  if (values_.data()) {
    view_.data = values_.data();
    view_.dtype = kDType<T>;
  }
  if (call.out.bias) sum_over_pixels<T>(host, view_.flattened(), call.out.bias);
}

template class SumGradient<float>;
template class SumGradient<double>;

}  // namespace visionops::VISIONOPS_ISA
