// What the ROI kernels share. A thread has one bin of one box, and four channels.
#pragma once

#include "../interface/regions.h"
#include "access.cuh"
#include "teams.cuh"

namespace visionops::cuda {

// Box arithmetic rounds after every operation, and these products are never fused with a sum.
DEVICE float times(float a, float b) { return __fmul_rn(a, b); }
DEVICE double times(double a, double b) { return __dmul_rn(a, b); }

// A bin along one axis: it is number `index` of `count` between two corners, in an image of `limit` pixels.
template <typename T>
struct Extent {
  T from, to;
  Count index, count, limit;
};

template <typename T>
class Bin {
 public:
  DEVICE Bin(const Regions& a, const Seat& seat) : a_(a), pixel_(seat.item), channel_(4 * seat.member) {
    Digits digits{seat.item};
    const Count column = digits.take(a.bins_across), row = digits.take(a.bins_down), box = digits.rest;
    const T image = value_at<T>(a.rois, box, 0);
    is_void = !(image > -1 && image < T{1u << 31} && static_cast<Count>(image) < a.batch);
    T corners[4];
    UNROLLED for (int i = 0; i < 4; ++i) {
      corners[i] = times(value_at<T>(a.rois, box, 1 + i), a.scale.as<T>());
      is_void |= !(fabs(corners[i]) <= 1 << 24);
    }
    rows = {corners[1], corners[3], row, a.bins_down, a.height};
    columns = {corners[0], corners[2], column, a.bins_across, a.width};
    origin_ =
        spot_in<4>(a.x, is_void ? 0 : static_cast<Count>(image) * a.height * a.width, channel_, channels());
  }

  DEVICE Count channels() const { return a_.y.channels - channel_; }
  DEVICE Spot<4> in_y() const { return spot_in<4>(a_.y, pixel_, channel_, channels()); }

  // `pixel` counts within the box's image.
  DEVICE Spot<4> in_x(Count pixel) const {
    return {origin_.offset + pixel * (a_.x.channels_last() ? a_.x.channels : 1), origin_.step, origin_.count};
  }

  bool is_void;
  Extent<T> rows, columns;

 private:
  const Regions& a_;
  Count pixel_, channel_;
  Spot<4> origin_;
};

}  // namespace visionops::cuda
