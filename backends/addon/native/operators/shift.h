// The calls of temporalShift, of its gradient and of its streaming step.
#pragma once

#include "image.h"

namespace visionops {

struct ShiftParams {
  // Of use only if the planner is still ok.
  static ShiftParams read(Planner& planner);

  bool backward;
  DType dtype;
  Image x;
  Index segments, first_end, second_end, direction;
  // Of the streaming step.
  Index cached_channels;
};

struct ShiftTensors {
  Tensor x, y, dy, cache;

  static ShiftTensors of(Operands all) { return {all["x"], all["y"], all["dy"], all["cache"]}; }
};

using ShiftCall = NamedCall<ShiftParams, ShiftTensors>;

}  // namespace visionops
