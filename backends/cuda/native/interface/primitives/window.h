// Pooling and resizing.
#pragma once

#include "addon/native/primitives/calls.h"
#include "nests.h"

namespace visionops::cuda {

struct alignas(kVectorBytes) WindowSpan {
  Stride first;
  Count count, first_weight;
};

struct WindowAxis {
  const WindowSpan* spans;
  const void* weights;
  // From one tap to the next in pixels, and from one pixel to the next in elements.
  Stride step, stride;
};

struct WindowArguments {
  enum Operand { kY, kX, kRow, kColumn };

  void *x, *y;
  DType dtype;
  WindowParams::Combine combine;
  WindowAxis rows, columns;
  Count width;
  // Over y. kX leads to a plane, and the last two are the output's coordinates.
  Nest<4> nest;
  Flag has_quads;
  // A large window is shared among threads, of which 2^log_across take its columns in turn.
  Fold fold;
  Count log_across;
  Count unused = 0;
};

template <typename T>
struct SeparableWindow : NestKernel<WindowArguments> {
  static constexpr int kSharedBytes = kFoldBytes<T>;
};

}  // namespace visionops::cuda
