#pragma once

#include "../interface/shifts.h"
#include "vector.cuh"

namespace visionops::cuda {

template <int Bytes>
using Unit = std::conditional_t<Bytes == 2, Vector<std::uint16_t, 1>, Vector<std::uint32_t, (Bytes + 2) / 4>>;

template <int Bytes>
DEVICE void run(Shift<Bytes>, const Shifting& a) {
  constexpr Count kEach = Shifting::kUnitsPerThread, kThreads = Shift<Bytes>::kThreads;
  const Count first = blockIdx.x * kEach * kThreads + threadIdx.x;
  // All loads are under way before the first store waits for one.
  Unit<Bytes> units[kEach] = {};
  UNROLLED for (Count i = 0; i < kEach; ++i) {
    const Count index = first + i * kThreads, within = a.run.divide(index).remainder;
    const int step = within < a.first_end ? a.direction : within < a.second_end ? -a.direction : 0;
    const Count time = a.segments.divide(a.frame.divide(index).quotient).remainder + step;
    if (index < a.units && time < a.segments)
      units[i] = static_cast<const Unit<Bytes>*>(a.from)[index + step * a.frame];
  }
  UNROLLED for (Count i = 0; i < kEach; ++i) {
    if (first + i * kThreads < a.units) static_cast<Unit<Bytes>*>(a.to)[first + i * kThreads] = units[i];
  }
}

template <int Bytes>
DEVICE void run(Step<Bytes>, const Stepping& a) {
  const Count index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= a.units) return;
  const auto [run, within] = a.run.divide(index);
  Unit<Bytes> unit = static_cast<const Unit<Bytes>*>(a.x)[index];
  if (within < a.cached) {
    static_cast<Unit<Bytes>*>(a.next_cache)[run * a.cached + within] = unit;
    unit = static_cast<const Unit<Bytes>*>(a.cache)[run * a.cached + within];
  }
  static_cast<Unit<Bytes>*>(a.y)[index] = unit;
}

}  // namespace visionops::cuda
