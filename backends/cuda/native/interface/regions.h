// The kernels of the ROI operators.
#pragma once

#include "images.h"

namespace visionops::cuda {

// A backward kernel reads `y`, and adds to `x`.
struct Regions {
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
  Teams teams;
};

template <typename T>
struct RoiPool : Kernel<Regions> {};
template <typename T>
struct RoiPoolBackward : Kernel<Regions> {};
template <typename T>
struct RoiAlign : Kernel<Regions> {};
template <typename T>
struct RoiAlignBackward : Kernel<Regions> {};

}  // namespace visionops::cuda
