// The temporal shift, and its streaming step.
#pragma once

#include "../interface/shifts.h"
#include "vector.cuh"

namespace visionops::cuda {

template <int Bytes>
using Unit = std::conditional_t<Bytes == 2, Vector<std::uint16_t, 1>, Vector<std::uint32_t, (Bytes + 2) / 4>>;

template <int Bytes>
DEVICE void run(Shift<Bytes>, const ShiftArguments& args) {
  constexpr Count kEach = ShiftArguments::kUnitsPerThread;
  constexpr Count kThreads = Shift<Bytes>::kThreads;
  DEBUG_ASSERT(args.first_end <= args.second_end && args.second_end <= args.run);
  DEBUG_ASSERT(args.frame % args.run == 0 && args.units % (args.frame * args.segments) == 0);
  const Count first = blockIdx.x * kEach * kThreads + threadIdx.x;
  // All loads are under way before the first store waits for one.
  Unit<Bytes> units[kEach] = {};
  UNROLLED for (Count i = 0; i < kEach; ++i) {
    const Count index = first + i * kThreads;
    const Count within = args.run.divide(index).remainder;
    const int step = within < args.first_end    ? args.direction
                     : within < args.second_end ? -args.direction
                                                : 0;
    const Count time = args.segments.divide(args.frame.divide(index).quotient).remainder + step;
    if (index < args.units && time < args.segments)
      units[i] = static_cast<const Unit<Bytes>*>(args.from)[index + step * args.frame];
  }
  UNROLLED for (Count i = 0; i < kEach; ++i) {
    if (first + i * kThreads < args.units)
      static_cast<Unit<Bytes>*>(args.to)[first + i * kThreads] = units[i];
  }
}

template <int Bytes>
DEVICE void run(Step<Bytes>, const StepArguments& args) {
  DEBUG_ASSERT(args.cached <= args.run && args.units % args.run == 0);
  const Count index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= args.units) return;
  const auto [run, within] = args.run.divide(index);
  Unit<Bytes> unit = static_cast<const Unit<Bytes>*>(args.x)[index];
  if (within < args.cached) {
    static_cast<Unit<Bytes>*>(args.next_cache)[run * args.cached + within] = unit;
    unit = static_cast<const Unit<Bytes>*>(args.cache)[run * args.cached + within];
  }
  static_cast<Unit<Bytes>*>(args.y)[index] = unit;
}

}  // namespace visionops::cuda
