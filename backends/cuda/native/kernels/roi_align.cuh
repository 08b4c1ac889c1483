#pragma once

#include "boxes.cuh"

namespace visionops::cuda {

// A bin's samples along one axis.
template <typename T>
class Samples {
 public:
  // The two pixels around a sample.
  struct Between {
    Count pixels[2];
    T shares[2];
  };

  DEVICE Samples(const Regions& a, const Extent<T>& extent) : limit_(extent.limit) {
    const T shift = a.aligned ? 0.5 : 0, start = extent.from - shift, size = (extent.to - shift) - start;
    bin_ = (a.aligned ? size : most(size, 1)) / static_cast<T>(extent.count);
    start_ = start + times(static_cast<T>(extent.index), bin_);
    count = a.sampling_ratio ? a.sampling_ratio : static_cast<Count>(most<T>(ceil(bin_), 0));
    const bool rising = bin_ >= 0;
    const T limit = limit_;
    first = leading([&](T at) { return rising ? at < -1 : at > limit; });
    end = limit_ ? leading([&](T at) { return rising ? at <= limit : at >= -1; }) : 0;
  }

  // Takes sample `i`. Where samples are crowded, those between the same pixels come as one, since thousands
  // of tiny terms would each be rounded.
  DEVICE Between take(Count& i, bool crowded) const {
    Between taken = around(i);
    while (++i < end && crowded) {
      const Between next = around(i);
      if (next.pixels[0] != taken.pixels[0]) break;
      taken.shares[0] += next.shares[0], taken.shares[1] += next.shares[1];
    }
    return taken;
  }

  // Those from `first` up to `end` lie near enough to the image. The others are 0, and still count.
  Count count, first, end;

 private:
  DEVICE Between around(Count i) const {
    const T at = most(position(i), 0);
    const Count low = least(static_cast<Count>(at), limit_ - 1);
    const T share = low == limit_ - 1 ? 0 : at - static_cast<T>(low);
    return {{low, least(low + 1, limit_ - 1)}, {1 - share, share}};
  }

  DEVICE T position(Count i) const {
    return start_ + times(static_cast<T>(i) + T{0.5}, bin_) / static_cast<T>(count);
  }

  // How many samples pass a test that none passes after one has failed. So a huge box costs no more than the
  // image.
  template <typename Test>
  DEVICE Count leading(const Test& passes) const {
    Count low = 0, high = count;
    while (low < high) {
      const Count middle = (low + high) / 2;
      if (passes(position(middle))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  T start_, bin_;
  Count limit_;
};

// Calls visit(spot, share) for each term of the bin's mean, and end_row() after each row of samples.
template <typename T, typename Visit, typename EndRow>
DEVICE void for_each_term(const Regions& a, const Bin<T>& bin, const Visit& visit, const EndRow& end_row) {
  if (bin.is_void) return;
  const Samples<T> rows(a, bin.rows), columns(a, bin.columns);
  const T mean = 1 / (static_cast<T>(rows.count) * static_cast<T>(columns.count));
  const bool crowded = a.sampling_ratio > 4;
  for (Count i = rows.first; i < rows.end;) {
    const auto down = rows.take(i, crowded);
    for (Count j = columns.first; j < columns.end;) {
      const auto across = columns.take(j, crowded);
      UNROLLED for (int corner = 0; corner < 4; ++corner) {
        visit(bin.in_x(down.pixels[corner / 2] * a.width + across.pixels[corner % 2]),
              mean * down.shares[corner / 2] * across.shares[corner % 2]);
      }
    }
    end_row();
  }
}

template <typename T>
DEVICE void run(RoiAlign<T>, const Regions& a) {
  const Seat seat(a.teams);
  if (!seat.is_taken) return;
  const Bin<T> bin(a, seat);
  // Summing by rows keeps a bin of a million samples accurate.
  Quad<T> sum{}, row{};
  for_each_term(
      a, bin, [&](const Spot<4>& spot, T share) { row.add(share, load<T>(a.x.data, a.x.dtype, spot)); },
      [&] { sum += row, row = {}; });
  store(a.y.data, a.y.dtype, bin.in_y(), sum);
}

template <typename T>
DEVICE void run(RoiAlignBackward<T>, const Regions& a) {
  const Seat seat(a.teams);
  if (!seat.is_taken) return;
  const Bin<T> bin(a, seat);
  const Quad<T> dy = load<T>(a.y.data, a.y.dtype, bin.in_y());
  T* dx = static_cast<T*>(a.x.data);
  const auto spread = [&](const Spot<4>& spot, T share) {
    if (spot.is_one_access()) return add_atomically(dx + spot.offset, (dy * share).lanes);
    UNROLLED for (Count i = 0; i < 4; ++i) {
      if (i < spot.count) atomicAdd(dx + spot[i], dy[i] * share);
    }
  };
  for_each_term(a, bin, spread, [] {});
}

}  // namespace visionops::cuda
