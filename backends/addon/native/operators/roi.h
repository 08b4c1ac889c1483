// The calls of roiPool and roiAlign, and of their gradients.
#pragma once

#include "image.h"

namespace visionops {

struct RoiParams {
  // Of use only if the planner is still ok.
  static RoiParams read(Planner& planner);

  DType dtype;
  // y has an image for each box.
  Image x, y;
  double spatial_scale;
  bool aligned;
  Index sampling_ratio;
};

struct RoiTensors {
  Tensor x, y, dy, rois, argmax;

  static RoiTensors of(Operands all) { return {all["x"], all["y"], all["dy"], all["rois"], all["argmax"]}; }
};

using RoiCall = NamedCall<RoiParams, RoiTensors>;

}  // namespace visionops
