// roiAlign's weights are separable: a bin is a sum over some rows and some columns, each with one weight.
// Samples that share a pixel are merged, so a bin never costs more than the pixels that it covers.
#pragma once

#include "rois.h"

namespace visionops::VISIONOPS_ISA {

template <typename T>
struct Tap {
  std::int32_t pixel;
  T weight;
};

// A box's samples along one axis. Every operation on a position rounds to T, as trained models expect.
template <typename T>
class AlignSamples {
 public:
  AlignSamples(const RoiCall& call, T from, T to, Index bins, Index limit) : limit_(limit) {
    const T shift = call.aligned ? 0.5 : 0;
    start_ = from - shift;
    const T size = (to - shift) - start_;
    bin_ = (call.aligned ? size : std::max<T>(size, 1)) / static_cast<T>(bins);
    count_ = call.sampling_ratio > 0 ? call.sampling_ratio : std::max<Index>(std::ceil(bin_), 0);
  }

  // Writes the taps of a bin in rising order, and gives their number. Without `taps`, gives a bound on it.
  Index merge(Index bin, Tap<T>* taps) const {
    // Positions are monotonic, so a search finds those in the image, and a huge box costs no more than that.
    const Index first = count_leading([&](Index i) { return position(bin, i) < -1; });
    const Index end = count_leading([&](Index i) { return position(bin, i) <= limit_; });
    if (first >= end || limit_ == 0) return 0;
    if (!taps)
      return std::min(2 * (end - first), static_cast<Index>(clamped(bin, end - 1)) -
                                             static_cast<Index>(clamped(bin, first)) + 2);

    Index count = 0;
    const auto add = [&](Index pixel, T weight) {
      for (Index i = count - 1; i >= 0 && i >= count - 2; --i) {
        if (taps[i].pixel != pixel) continue;
        taps[i].weight += weight;
        return;
      }
      taps[count++] = {static_cast<std::int32_t>(pixel), weight};
    };
    for (Index i = first; i < end; ++i) {
      const double at = clamped(bin, i);
      const Index pixel = at;
      add(pixel, (1 - (at - pixel)) / count_);
      add(std::min(pixel + 1, limit_ - 1), (at - pixel) / count_);
    }
    return count;
  }

 private:
  // By bisection. Clang 14 cannot compile libstdc++'s views, which partition_point would need.
  template <typename Holds>
  Index count_leading(const Holds& holds) const {
    Range open{0, count_};
    while (open.size() > 0) {
      const Index middle = open.begin + open.size() / 2;
      open = holds(middle) ? Range{middle + 1, open.end} : Range{open.begin, middle};
    }
    return open.begin;
  }

  // A reversed box's samples are counted from its other end.
  double position(Index bin, Index i) const {
    const T sample = static_cast<T>(bin_ < 0 ? count_ - 1 - i : i);
    return (start_ + static_cast<T>(bin) * bin_) + (sample + T{0.5}) * bin_ / static_cast<T>(count_);
  }
  double clamped(Index bin, Index i) const { return std::clamp<double>(position(bin, i), 0, limit_ - 1); }

  T start_, bin_;
  Index count_, limit_;
};

// One box's taps.
template <typename T>
struct BoxTaps {
  using Bin = std::span<const Tap<T>>;

  // The rows of x that the box reads. The taps of `rows` count within this list.
  std::span<const std::int32_t> lines;
  std::span<const Bin> rows, columns;
  Block reach;
};

// The taps of every box.
template <typename T>
class AlignTaps {
  using Bin = typename BoxTaps<T>::Bin;

 public:
  AlignTaps(const RoiCall& call, Host& host, const Rois<T>& boxes)
      : call_(call),
        per_box_(call.y.height + call.y.width),
        bins_(host, boxes.count() * per_box_),
        boxes_(host, boxes.count()),
        capacity_(count_taps(host, boxes)),
        taps_(host, capacity_),
        lines_(host, capacity_) {
    boxes.for_each(host, [&](Index i, const Roi<T>& box) { fill(i, box); });
    parallel(host, 1, [&](Index, int) {
      for (Index i = 0; i < boxes.count(); ++i)
        most_lines_ = std::max<Index>(most_lines_, (*this)[i].lines.size());
    });
  }

  const BoxTaps<T>& operator[](Index position) const { return boxes_.data()[position].taps; }
  Index most_lines() const { return most_lines_; }

 private:
  struct Entry {
    Index first_tap;
    BoxTaps<T> taps;
  };

  void fill(Index position, const Roi<T>& box) const {
    auto& [first_tap, taps] = boxes_.data()[position];
    Tap<T>* const first = taps_.data() + first_tap;
    Tap<T>* next = first;
    Bin* bins = bins_.data() + position * per_box_;
    for_each_bin(box, [&](const AlignSamples<T>& samples, Index bin) {
      *bins = Bin(next, samples.merge(bin, next));
      next += bins->size();
      ++bins;
    });
    assert(next <= taps_.data() + capacity_);
    taps.reach = {{}, reach_of(taps.rows), reach_of(taps.columns), {}};

    // Neighbouring bins share rows. One that is missed here is only computed twice.
    constexpr Index kLinesSearched = 4;
    std::int32_t* const lines = lines_.data() + first_tap;
    std::int32_t* end = lines;
    for (Tap<T>* tap = first; tap < taps.columns.front().data(); ++tap) {
      std::int32_t* line = std::find(end - std::min<Index>(kLinesSearched, end - lines), end, tap->pixel);
      if (line == end) *end++ = tap->pixel;
      tap->pixel = line - lines;
    }
    taps.lines = {lines, end};
  }

  template <typename Body>
  void for_each_bin(const Roi<T>& box, const Body& body) const {
    const AlignSamples<T> down(call_, box.top, box.bottom, call_.y.height, call_.x.height);
    const AlignSamples<T> across(call_, box.left, box.right, call_.y.width, call_.x.width);
    for (Index bin = 0; bin < call_.y.height; ++bin) body(down, bin);
    for (Index bin = 0; bin < call_.y.width; ++bin) body(across, bin);
  }

  // Gives each box its place among the taps. A void box keeps empty bins.
  Index count_taps(Host& host, const Rois<T>& boxes) const {
    boxes.for_each(host, [&](Index i, const Roi<T>& box) {
      Index count = 0;
      for_each_bin(box,
                   [&](const AlignSamples<T>& samples, Index bin) { count += samples.merge(bin, nullptr); });
      boxes_.data()[i].first_tap = count;
    });
    Index total = 0;
    parallel(host, 1, [&](Index, int) {
      const Index voids = boxes.of_image(-1).end;
      std::fill_n(bins_.data(), voids * per_box_, Bin{});
      for (Index i = 0; i < boxes.count(); ++i) {
        auto& [first_tap, taps] = boxes_.data()[i];
        const std::span<const Bin> bins(bins_.data() + i * per_box_, per_box_);
        taps = {{}, bins.first(call_.y.height), bins.last(call_.y.width), {}};
        if (i < voids) continue;
        const Index count = first_tap;
        first_tap = total;
        total += count;
      }
    });
    return total;
  }

  static Range reach_of(std::span<const Bin> bins) {
    Range reach{std::numeric_limits<Index>::max(), 0};
    for (const Bin bin : bins) {
      if (!bin.empty())
        reach = {std::min<Index>(reach.begin, bin.front().pixel),
                 std::max<Index>(reach.end, bin.back().pixel + 1)};
    }
    return reach.end > 0 ? reach : Range{};
  }

  const RoiCall& call_;
  Index per_box_;
  Scratch<Bin> bins_;
  Scratch<Entry> boxes_;
  Index capacity_, most_lines_ = 0;
  Scratch<Tap<T>> taps_;
  Scratch<std::int32_t> lines_;
};

}  // namespace visionops::VISIONOPS_ISA
