// What the ROI kernels share. A thread has one bin of one box, and four channels.
#pragma once

#include "../interface/rois.h"
#include "access.cuh"
#include "thread_groups.cuh"

namespace visionops::cuda {

// A box with a scaled corner beyond this is void, as on every backend.
constexpr int kMaxCorner = 1 << 24;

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
  DEVICE Bin(const RoiArguments& args, const ThreadIndex& thread)
      : args_(args), pixel_(thread.item), channel_(4 * thread.member) {
    DEBUG_ASSERT(args.rois.channels == 5 && args.threads.members == ceil_div(args.y.channels, 4));
    Digits digits{thread.item};
    const Count column = digits.take(args.bins_across);
    const Count row = digits.take(args.bins_down);
    const Count roi = digits.rest;
    const T image = value_at<T>(args.rois, roi, 0);
    is_void = !(image > -1 && image < T{1u << 31} && static_cast<Count>(image) < args.batch);
    T corners[4];
    UNROLLED for (int i = 0; i < 4; ++i) {
      corners[i] = times(value_at<T>(args.rois, roi, 1 + i), args.scale.as<T>());
      is_void |= !(fabs(corners[i]) <= kMaxCorner);
    }
    rows = {corners[1], corners[3], row, args.bins_down, args.height};
    columns = {corners[0], corners[2], column, args.bins_across, args.width};
    origin_ = spot_in<4>(args.x, is_void ? 0 : static_cast<Count>(image) * args.height * args.width, channel_,
                         channels());
  }

  DEVICE Count channels() const { return args_.y.channels - channel_; }
  DEVICE Spot<4> in_y() const { return spot_in<4>(args_.y, pixel_, channel_, channels()); }

  // `pixel` counts within the box's image.
  DEVICE Spot<4> in_x(Count pixel) const {
    return {origin_.offset + pixel * (args_.x.channels_last() ? args_.x.channels : 1), origin_.step,
            origin_.count};
  }

  bool is_void;
  Extent<T> rows, columns;

 private:
  const RoiArguments& args_;
  Count pixel_, channel_;
  Spot<4> origin_;
};

}  // namespace visionops::cuda
