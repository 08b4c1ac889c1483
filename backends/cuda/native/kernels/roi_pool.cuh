// ROI pool, and its gradient.
#pragma once

#include <cfloat>

#include "roi_bins.cuh"

namespace visionops::cuda {

// The pixels that a bin covers along one axis.
struct Cover {
  template <typename T>
  DEVICE explicit Cover(const Extent<T>& extent) {
    const int start = round(extent.from);
    const int size = maximum(static_cast<int>(round(extent.to)) - start + 1, 1);
    const T bin = static_cast<T>(size) / static_cast<T>(extent.count);
    const auto clipped = [&](T edge) {
      return minimum<Count>(maximum(start + static_cast<int>(edge), 0), extent.limit);
    };
    first = clipped(floor(static_cast<T>(extent.index) * bin));
    end = clipped(ceil(static_cast<T>(extent.index + 1) * bin));
  }

  Count first, end;
};

template <typename T>
DEVICE void run(RoiPool<T>, const RoiArguments& args) {
  const ThreadIndex thread(args.threads);
  if (!thread.is_active) return;
  const Bin<T> bin(args, thread);
  Quad<T> best{};
  Quad<int> argmax{-1, -1, -1, -1};
  if (!bin.is_void) {
    const Cover rows(bin.rows);
    const Cover columns(bin.columns);
    if (rows.first < rows.end && columns.first < columns.end) best = {-FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX};
    for (Count row = rows.first; row < rows.end; ++row) {
      for (Count pixel = row * args.width + columns.first; pixel < row * args.width + columns.end; ++pixel) {
        const Quad<T> values = load<T>(args.x.data, args.x.dtype, bin.in_x(pixel));
        UNROLLED for (int i = 0; i < 4; ++i) {
          if (values[i] > best[i]) {
            best[i] = values[i];
            argmax[i] = pixel;
          }
        }
      }
    }
  }
  store(args.y.data, args.y.dtype, bin.in_y(), best);
  if (args.argmax) store(args.argmax, DType::kInt32, bin.in_y(), argmax);
}

template <typename T>
DEVICE void run(RoiPoolBackward<T>, const RoiArguments& args) {
  DEBUG_ASSERT(size_of(args.x.dtype) == sizeof(T));
  const ThreadIndex thread(args.threads);
  if (!thread.is_active) return;
  const Bin<T> bin(args, thread);
  if (bin.is_void) return;
  DEBUG_ASSERT(args.argmax);
  const Quad<T> dy = load<T>(args.y.data, args.y.dtype, bin.in_y());
  const Quad<int> argmax = load<int>(args.argmax, DType::kInt32, bin.in_y());
  UNROLLED for (Count i = 0; i < 4; ++i) {
    const Count pixel = argmax[i];
    if (i < bin.channels() && pixel < args.height * args.width)
      atomicAdd(static_cast<T*>(args.x.data) + bin.in_x(pixel)[i], dy[i]);
  }
}

}  // namespace visionops::cuda
