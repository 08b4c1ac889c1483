// Reading and writing images of any layout and dtype, and the epilogue.
#pragma once

#include "../interface/images.h"
#include "activations.cuh"

namespace visionops::cuda {

// Up to N neighbouring channels of one pixel.
template <int N>
struct Spot {
  std::size_t offset;
  Count step = 1;
  Count count = N;

  DEVICE bool is_one_access() const { return count == N && (N == 1 || (step == 1 && offset % N == 0)); }
  DEVICE std::size_t operator[](int i) const { return offset + std::size_t{step} * i; }
};

// The channels from `channel` on, of which there are `available`.
template <int N>
DEVICE Spot<N> spot_in(const View& view, Count pixel, Count channel, Count available = N) {
  return {view.offset(pixel, channel), view.plane, minimum(available, N)};
}

// Calls `body` with `data` as a pointer to what it holds: T, or the narrower dtype that is computed as T.
template <typename T, typename Body>
DEVICE void with_stored(void* data, DType dtype, const Body& body) {
  if constexpr (std::is_same_v<T, float>) {
    if (dtype == DType::kFloat16) return body(static_cast<__half*>(data));
  } else if constexpr (std::is_same_v<T, std::uint32_t>) {
    if (dtype == DType::kInt8) return body(static_cast<std::int8_t*>(data));
  }
  DEBUG_ASSERT(size_of(dtype) == sizeof(T));
  body(static_cast<T*>(data));
}

// Channels past the spot's count are 0.
template <typename T, int N>
DEVICE Vector<T, N> load(void* data, DType dtype, const Spot<N>& spot) {
  Vector<T, N> values{};
  with_stored<T>(data, dtype, [&](const auto* stored) {
    if (spot.is_one_access()) {
      const auto whole = fetch(vector_at<N>(stored + spot.offset));
      values = whole.template as<T>();
    } else {
      UNROLLED for (Count i = 0; i < N; ++i) {
        if (i < spot.count) values[i] = static_cast<T>(fetch(stored[spot[i]]));
      }
    }
  });
  return values;
}

template <typename T, int N>
DEVICE void store(void* data, DType dtype, const Spot<N>& spot, const Vector<T, N>& values) {
  with_stored<T>(data, dtype, [&]<typename Stored>(Stored* stored) {
    const auto rounded = values.template as<Stored>();
    if (spot.is_one_access()) {
      vector_at<N>(stored + spot.offset) = rounded;
    } else {
      UNROLLED for (Count i = 0; i < N; ++i) {
        if (i < spot.count) stored[spot[i]] = rounded[i];
      }
    }
  });
}

template <typename T>
DEVICE T value_at(const View& view, Count pixel, Count channel) {
  return load<T>(view.data, view.dtype, spot_in<1>(view, pixel, channel))[0];
}

// Each comparison is false for NaN, which thus passes.
template <typename T>
DEVICE T activate(const Nonlinearity& f, T sum) {
  if (f.kind == Activation::kSigmoid || f.kind == Activation::kSilu)
    return (f.kind == Activation::kSilu ? sum : 1) * sigmoid(sum);
  if constexpr (std::is_same_v<T, float>) {
    if (f.kind == Activation::kHardSwish) return sum * hard_sigmoid(sum, 1.f / 6, 0.5f);
  }
  if (f.kind == Activation::kLeakyRelu) return sum < 0 ? sum * f.slope.as<T>() : sum;
  return minimum(maximum(sum, f.low.as<T>()), f.high.as<T>());
}

template <typename T>
DEVICE T back_through(const Nonlinearity& f, T dy, T y) {
  if (f.kind == Activation::kSigmoid) return dy * y * (1 - y);
  if (f.kind == Activation::kLeakyRelu) return y > 0 ? dy : dy * f.slope.as<T>();
  return y > f.low.as<T>() && (f.kind == Activation::kRelu || y < f.high.as<T>()) ? dy : 0;
}

template <typename T, int N>
DEVICE Vector<T, N> read(const Source& source, const Spot<N>& spot) {
  Vector<T, N> values = load<T>(source.data, source.dtype, spot);
  if constexpr (std::is_floating_point_v<T>) {
    if (source.activation.kind == Activation::kNone) return values;
    const Vector<T, N> y = load<T>(source.y, source.dtype, spot);
    UNROLLED for (Count i = 0; i < N; ++i) {
      if (i < spot.count) values[i] = back_through(source.activation, values[i], y[i]);
    }
  }
  return values;
}

// The epilogue.
template <typename T, int N>
DEVICE void write(const Target& target, Count pixel, Count channel, Count available, Vector<T, N> sums) {
  const Spot<N> spot = spot_in<N>(target, pixel, channel, available);
  const DType addends = target.has_half_addends ? DType::kFloat16 : target.dtype;
  if (target.bias) sums += load<T>(target.bias, addends, Spot<N>{channel, 1, spot.count});
  if (target.residual) sums += load<T>(target.residual, addends, spot);
  if constexpr (std::is_floating_point_v<T>) {
    if (std::is_same_v<T, float> && target.activation.kind == Activation::kGelu) {
      // It is too long to unroll, so the lanes take turns at being the first.
      ROLLED for (int turn = 0; turn < N; ++turn) sums.shift_in(sums[0] * normal_cdf(sums[0]));
    } else if (target.activation.kind != Activation::kNone) {
      UNROLLED for (int i = 0; i < N; ++i) sums[i] = activate(target.activation, sums[i]);
    }
  }
  store(target.data, target.dtype, spot, sums);
}

}  // namespace visionops::cuda
