// The gates that the epilogue and the map share. Each passes NaN on.
#pragma once

#include <numbers>

#include "vector.cuh"

namespace visionops::cuda {

template <typename T>
DEVICE T sigmoid(T x) {
  return 1 / (1 + exp(-x));
}

template <typename T>
DEVICE T hard_sigmoid(T x, T slope, T offset) {
  return minimum(maximum(x * slope + offset, 0), 1);
}

template <typename T>
DEVICE T normal_cdf(T x) {
  constexpr T kScale = std::numbers::sqrt2 / 2;
  return erf(x * kScale) * T{0.5} + T{0.5};
}

}  // namespace visionops::cuda
