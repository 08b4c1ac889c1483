// A few values that travel in one access.
#pragma once

#include "../interface/numbers.h"
#include "intrinsics.cuh"

namespace visionops::cuda {

template <typename T, int N = kLanes<T>>
struct alignas(N * sizeof(T) < kVectorBytes ? N * sizeof(T) : kVectorBytes) Vector {
  T lanes[N];

  DEVICE T& operator[](int i) { return lanes[i]; }
  DEVICE const T& operator[](int i) const { return lanes[i]; }

  DEVICE void operator+=(const Vector& other) { UNROLLED for (int i = 0; i < N; ++i) lanes[i] += other[i]; }

  DEVICE void add(T factor, const Vector& other) {
    UNROLLED for (int i = 0; i < N; ++i) lanes[i] += factor * other[i];
  }

  // Lane by lane.
  DEVICE void add(const Vector& factors, const Vector& other) {
    UNROLLED for (int i = 0; i < N; ++i) lanes[i] += factors[i] * other[i];
  }

  DEVICE Vector operator*(T factor) const {
    Vector result;
    UNROLLED for (int i = 0; i < N; ++i) result[i] = lanes[i] * factor;
    return result;
  }

  // Drops the first lane.
  DEVICE void shift_in(T last) {
    UNROLLED for (int i = 1; i < N; ++i) lanes[i - 1] = lanes[i];
    lanes[N - 1] = last;
  }

  DEVICE T dot(const Vector& other) const {
    T sum = 0;
    UNROLLED for (int i = 0; i < N; ++i) sum += lanes[i] * other[i];
    return sum;
  }

  template <typename To>
  DEVICE Vector<To, N> as() const {
    Vector<To, N> result;
    UNROLLED for (int i = 0; i < N; ++i) result[i] = static_cast<To>(lanes[i]);
    return result;
  }
};

template <typename T>
using Quad = Vector<T, 4>;

template <int N, typename T>
DEVICE auto& vector_at(T* first) {
  using Plain = Vector<std::remove_const_t<T>, N>;
  expect_aligned(first, alignof(Plain));
  return *reinterpret_cast<std::conditional_t<std::is_const_v<T>, const Plain, Plain>*>(first);
}

template <typename T>
DEVICE T minimum(T a, std::type_identity_t<T> b) {
  return b < a ? b : a;
}

template <typename T>
DEVICE T maximum(T a, std::type_identity_t<T> b) {
  return b > a ? b : a;
}

}  // namespace visionops::cuda
