// The temporal shift's kernels. They move units of `Bytes` bytes, whatever those hold.
#pragma once

#include "numbers.h"

namespace visionops::cuda {

// A run passes once through all channels: it is a frame in NCHW, and a pixel in NHWC.
struct ShiftArguments {
  // So that a thread has several loads in flight. The usual figure, not tuned on a card.
  static constexpr Count kUnitsPerThread = 4;

  const void* from;
  void* to;
  Count units;
  Divisor run, frame, segments;
  Count first_end, second_end;
  int direction;
};

template <int Bytes>
struct Shift : Kernel<ShiftArguments> {};

// The start of each run is swapped with the cache.
struct StepArguments {
  const void *x, *cache;
  void *y, *next_cache;
  Count units;
  Divisor run;
  Count cached;
};

template <int Bytes>
struct Step : Kernel<StepArguments> {};

}  // namespace visionops::cuda
