// The kernels of the ROI operators.
#pragma once

#include "images.h"

namespace visionops::cuda {

// A backward kernel reads `y`, and adds to `x`.
struct RoiArguments {
  View x;
  Count batch, height, width;
  // A pixel for each box, with five channels.
  View rois;
  Real scale;
  View y;
  Divisor bins_across, bins_down;
  void* argmax;
  bool aligned;
  Count sampling_ratio;
  // Bins by quads of channels.
  ThreadGroups threads;
};

template <typename T>
struct RoiPool : Kernel<RoiArguments> {};
template <typename T>
struct RoiPoolBackward : Kernel<RoiArguments> {};
template <typename T>
struct RoiAlign : Kernel<RoiArguments> {};
template <typename T>
struct RoiAlignBackward : Kernel<RoiArguments> {};

}  // namespace visionops::cuda
