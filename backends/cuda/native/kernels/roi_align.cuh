// ROI align, and its gradient.
#pragma once

#include "roi_bins.cuh"

namespace visionops::cuda {

// Real models sample at most this densely, and so never pay for the merging of crowded samples.
constexpr Count kMaxUnmergedRatio = 4;

// A bin's samples along one axis.
template <typename T>
class Samples {
 public:
  // The two pixels around a sample.
  struct Between {
    Count pixels[2];
    T shares[2];
  };

  DEVICE Samples(const RoiArguments& args, const Extent<T>& extent) : limit_(extent.limit) {
    const T shift = args.aligned ? 0.5 : 0;
    const T start = extent.from - shift;
    const T size = (extent.to - shift) - start;
    bin_ = (args.aligned ? size : maximum(size, 1)) / static_cast<T>(extent.count);
    start_ = start + times(static_cast<T>(extent.index), bin_);
    count = args.sampling_ratio ? args.sampling_ratio : static_cast<Count>(maximum<T>(ceil(bin_), 0));
    const bool rising = bin_ >= 0;
    const T limit = limit_;
    first = leading([&](T at) { return rising ? at < -1 : at > limit; });
    end = limit_ ? leading([&](T at) { return rising ? at <= limit : at >= -1; }) : 0;
  }

  // Takes sample `i`. Where samples are crowded, those between the same pixels come as one, since thousands
  // of tiny terms would each be rounded.
  DEVICE Between take(Count& i, bool crowded) const {
    Between taken = around(i);
    for (++i; i < end && crowded; ++i) {
      const Between next = around(i);
      if (next.pixels[0] != taken.pixels[0]) break;
      taken.shares[0] += next.shares[0];
      taken.shares[1] += next.shares[1];
    }
    return taken;
  }

  // Those from `first` up to `end` lie near enough to the image. The others are 0, and still count.
  Count count, first, end;

 private:
  DEVICE Between around(Count i) const {
    const T at = maximum(position(i), 0);
    const Count low = minimum(static_cast<Count>(at), limit_ - 1);
    const T share = low == limit_ - 1 ? 0 : at - static_cast<T>(low);
    return {{low, minimum(low + 1, limit_ - 1)}, {1 - share, share}};
  }

  DEVICE T position(Count i) const {
    return start_ + times(static_cast<T>(i) + T{0.5}, bin_) / static_cast<T>(count);
  }

  // How many samples pass a test that none passes after one has failed. So a huge box costs no more than the
  // image.
  template <typename Test>
  DEVICE Count leading(const Test& passes) const {
    Count low = 0;
    Count high = count;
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
DEVICE void for_each_term(const RoiArguments& args, const Bin<T>& bin, const Visit& visit,
                          const EndRow& end_row) {
  if (bin.is_void) return;
  const Samples<T> rows(args, bin.rows);
  const Samples<T> columns(args, bin.columns);
  const T mean = 1 / (static_cast<T>(rows.count) * static_cast<T>(columns.count));
  const bool crowded = args.sampling_ratio > kMaxUnmergedRatio;
  for (Count i = rows.first; i < rows.end;) {
    const auto down = rows.take(i, crowded);
    for (Count j = columns.first; j < columns.end;) {
      const auto across = columns.take(j, crowded);
      UNROLLED for (int corner = 0; corner < 4; ++corner) {
        visit(bin.in_x(down.pixels[corner / 2] * args.width + across.pixels[corner % 2]),
              mean * down.shares[corner / 2] * across.shares[corner % 2]);
      }
    }
    end_row();
  }
}

template <typename T>
DEVICE void run(RoiAlign<T>, const RoiArguments& args) {
  const ThreadIndex thread(args.threads);
  if (!thread.is_active) return;
  const Bin<T> bin(args, thread);
  // Summing by rows keeps a bin of a million samples accurate.
  Quad<T> sum{}, row{};
  for_each_term(
      args, bin,
      [&](const Spot<4>& spot, T share) { row.add(share, load<T>(args.x.data, args.x.dtype, spot)); },
      [&] {
        sum += row;
        row = {};
      });
  store(args.y.data, args.y.dtype, bin.in_y(), sum);
}

template <typename T>
DEVICE void run(RoiAlignBackward<T>, const RoiArguments& args) {
  DEBUG_ASSERT(size_of(args.x.dtype) == sizeof(T));
  const ThreadIndex thread(args.threads);
  if (!thread.is_active) return;
  const Bin<T> bin(args, thread);
  const Quad<T> dy = load<T>(args.y.data, args.y.dtype, bin.in_y());
  T* dx = static_cast<T*>(args.x.data);
  const auto scatter = [&](const Spot<4>& spot, T share) {
    if (spot.is_one_access()) return add_atomically(dx + spot.offset, (dy * share).lanes);
    UNROLLED for (Count i = 0; i < 4; ++i) {
      if (i < spot.count) atomicAdd(dx + spot[i], dy[i] * share);
    }
  };
  for_each_term(args, bin, scatter, [] {});
}

}  // namespace visionops::cuda
