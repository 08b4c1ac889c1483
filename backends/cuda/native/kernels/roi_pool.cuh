#pragma once

#include <cfloat>

#include "boxes.cuh"

namespace visionops::cuda {

// The pixels that a bin covers along one axis.
struct Cover {
  template <typename T>
  DEVICE explicit Cover(const Extent<T>& extent) {
    const int start = round(extent.from), size = most(static_cast<int>(round(extent.to)) - start + 1, 1);
    const T bin = static_cast<T>(size) / static_cast<T>(extent.count);
    const auto clipped = [&](T edge) {
      return least<Count>(most(start + static_cast<int>(edge), 0), extent.limit);
    };
    first = clipped(floor(static_cast<T>(extent.index) * bin));
    end = clipped(ceil(static_cast<T>(extent.index + 1) * bin));
  }

  Count first, end;
};

template <typename T>
DEVICE void run(RoiPool<T>, const Regions& a) {
  const Seat seat(a.teams);
  if (!seat.is_taken) return;
  const Bin<T> bin(a, seat);
  Quad<T> best{};
  Quad<int> argmax{-1, -1, -1, -1};
  if (!bin.is_void) {
    const Cover rows(bin.rows), columns(bin.columns);
    if (rows.first < rows.end && columns.first < columns.end) best = {-FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX};
    for (Count row = rows.first; row < rows.end; ++row) {
      for (Count pixel = row * a.width + columns.first; pixel < row * a.width + columns.end; ++pixel) {
        const Quad<T> values = load<T>(a.x.data, a.x.dtype, bin.in_x(pixel));
        UNROLLED for (int i = 0; i < 4; ++i) {
          if (values[i] > best[i]) best[i] = values[i], argmax[i] = pixel;
        }
      }
    }
  }
  store(a.y.data, a.y.dtype, bin.in_y(), best);
  if (a.argmax) store(a.argmax, DType::kInt32, bin.in_y(), argmax);
}

template <typename T>
DEVICE void run(RoiPoolBackward<T>, const Regions& a) {
  const Seat seat(a.teams);
  if (!seat.is_taken) return;
  const Bin<T> bin(a, seat);
  if (bin.is_void) return;
  const Quad<T> dy = load<T>(a.y.data, a.y.dtype, bin.in_y());
  const Quad<int> argmax = load<int>(a.argmax, DType::kInt32, bin.in_y());
  UNROLLED for (Count i = 0; i < 4; ++i) {
    const Count pixel = argmax[i];
    if (i < bin.channels() && pixel < a.height * a.width)
      atomicAdd(static_cast<T*>(a.x.data) + bin.in_x(pixel)[i], dy[i]);
  }
}

}  // namespace visionops::cuda
