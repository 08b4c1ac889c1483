// Where a deformable convolution samples, and the three things that are done at a sample.
#pragma once

#include "planes.h"

namespace visionops::VISIONOPS_ISA {

// A multiple of both a cache line of floats and the rows of a register tile.
constexpr Index kSpan = 96;

// Consecutive pixels of one output image: kSpan at most.
struct Span {
  Index image;
  Range pixels;

  // Some channels of a tensor with the output's pixels, as a view whose tile has a row for each channel.
  ImageView in(const ImageView& view, Range channels) const {
    return view.flattened().crop({{image, image + 1}, {0, 1}, pixels, channels}).swapped();
  }
};

// One tap's sampling positions for a vector of pixels.
template <typename T>
struct alignas(kCacheLine) Places {
  static constexpr int kCount = kCacheLine / sizeof(T);
  T down[kCount], right[kCount], mask[kCount];
  // Of each corner, times the mask.
  T shares[4][kCount];
  // The upper left corner's pixel in the plane.
  std::int32_t corner[kCount];
};

// One tap of one pixel, in one group's plane.
template <typename V>
class Sample {
  using T = Element<V>;
  static constexpr int N = kLanesOf<V>;

 public:
  Sample(const Places<T>& places, int lane, T* plane, Index pitch, Index row_step)
      : places_(places), lane_(lane) {
    T* upper = plane + places.corner[lane] * pitch;
    corners_ = {upper, upper + pitch, upper + row_step, upper + row_step + pitch};
  }

  // The sample times the mask.
  ALWAYS_INLINE void gather(Index channels, T* column) const {
    const auto shares = corner_shares();
    const auto value = [&](Index c) {
      return mul_add(shares[0], load<V>(corners_[0] + c), shares[1] * load<V>(corners_[1] + c)) +
             mul_add(shares[2], load<V>(corners_[2] + c), shares[3] * load<V>(corners_[3] + c));
    };
    Index c = 0;
    for (; c + N <= channels; c += N) store(column + c, value(c));
    if (c < channels) store(column + c, value(c), channels - c);
  }

  // The adjoint of `gather`. What falls on the border is never read.
  ALWAYS_INLINE void scatter(Range channels, const T* gradient) const {
    const auto shares = corner_shares();
    for (Index c = channels.begin; c < channels.end; c += N) {
      const V amount = load<V>(gradient + c);
      UNROLLED for (int i = 0; i < 4; ++i)
          store(corners_[i] + c, mul_add(shares[i], amount, load<V>(corners_[i] + c)));
    }
  }

  // From the gradient of what `gather` gives, those of the row offset, the column offset and the mask.
  ALWAYS_INLINE std::array<T, 3> differentiate(Index channels, const T* gradient) const {
    if (places_.corner[lane_] == 0) return {};
    V dots[4] = {};
    const auto add = [&](Index c, V amount) {
      UNROLLED for (int i = 0; i < 4; ++i) dots[i] = mul_add(amount, load<V>(corners_[i] + c), dots[i]);
    };
    Index c = 0;
    for (; c + N <= channels; c += N) add(c, load<V>(gradient + c));
    if (c < channels) add(c, keep_first(load<V>(gradient + c), channels - c));
    const T down = places_.down[lane_];
    const T right = places_.right[lane_];
    const T mask = places_.mask[lane_];
    const auto between = [](V from, V to, T fraction) {
      return mul_add(fraction, to, (1 - fraction) * from);
    };
    const V upper = between(dots[0], dots[1], right);
    const V lower = between(dots[2], dots[3], right);
    return {mask * sum_lanes(lower - upper),
            mask * sum_lanes(between(dots[1] - dots[0], dots[3] - dots[2], down)),
            sum_lanes(between(upper, lower, down))};
  }

 private:
  std::array<V, 4> corner_shares() const {
    const auto share = [&](int corner) { return splat<V>(places_.shares[corner][lane_]); };
    return {share(0), share(1), share(2), share(3)};
  }

  const Places<T>& places_;
  int lane_;
  std::array<T*, 4> corners_;
};

template <typename V>
class Sampler {
  using T = Element<V>;
  static constexpr int kTogether = Places<T>::kCount;

 public:
  Sampler(const ConvolutionCall& call, Host& host)
      : call_(call),
        taps_(call.rows.kernel * call.columns.kernel),
        fields_(host, 3 * taps_ * kSpan),
        places_(host, taps_) {}

  // Where a group's offsets (2 for each tap) or mask (1) lie in their tensor.
  ImageView fields_in(const Tensor& tensor, Index per_tap, Span span, Index group) const {
    Image image = call_.y;
    image.channels = call_.deformable_groups * taps_ * per_tap;
    return span.in(ImageView::of(tensor, image), {group * taps_ * per_tap, (group + 1) * taps_ * per_tap});
  }

  // Calls body(pixel of the span, tap, sample). A pixel's taps come together, since they share pixels of x.
  template <typename Body>
  [[gnu::noinline]] void for_each_sample(Span span, const Planes<V>& planes, Index image, Index group,
                                         int worker, const Body body) const {
    assert(span.pixels.size() <= kSpan && group < call_.deformable_groups);
    read_fields(span, group, fields_[worker]);
    T* const plane = planes.plane(image, group);
    const Index pitch = planes.pitch;
    const Index row_step = planes.row_step;
    const Index taps = taps_;
    Places<T>* const places = places_[worker];
    for (Index first = 0; first < span.pixels.size(); first += kTogether) {
      place(span.pixels.begin + first, fields_[worker] + first, places);
      const int count = std::min<Index>(kTogether, span.pixels.size() - first);
      for (int lane = 0; lane < count; ++lane) {
        for (Index tap = 0; tap < taps; ++tap)
          body(first + lane, tap, Sample<V>(places[tap], lane, plane, pitch, row_step));
      }
    }
  }

 private:
  void read_fields(Span span, Index group, T* fields) const {
    const auto read = [&](const Tensor& tensor, Index per_tap, T* to) {
      read_tile(fields_in(tensor, per_tap, span, group), to, kSpan);
      if (group + 1 < call_.deformable_groups) prefetch(fields_in(tensor, per_tap, span, group + 1));
    };
    read(call_.in.offset, 2, fields);
    if (call_.in.mask) read(call_.in.mask, 1, fields + 2 * taps_ * kSpan);
  }

  // Positions are doubles, which hold every whole part exactly. The fraction never meets the whole part.
  void place(Index first_pixel, const T* fields, Places<T>* places) const {
    using D = Vec<double>;
    using Narrow = Vec<T, kLanes<double>>;
    const Window &rows = call_.rows, &columns = call_.columns;
    const double height = call_.x.height;
    const double width = call_.x.width;
    const double output_width = call_.y.width;
    for (int p = 0; p < kTogether; p += kLanes<double>) {
      const D pixel = iota<D>() + static_cast<double>(first_pixel + p);
      const D output_row = floor(pixel / output_width);
      const D left = (pixel - output_row * output_width) * static_cast<double>(columns.stride) -
                     static_cast<double>(columns.padding);
      const D top = output_row * static_cast<double>(rows.stride) - static_cast<double>(rows.padding);
      for (Index i = 0; i < rows.kernel; ++i) {
        const D row = top + static_cast<double>(i * rows.dilation);
        for (Index j = 0; j < columns.kernel; ++j) {
          const Index tap = i * columns.kernel + j;
          const D column = left + static_cast<double>(j * columns.dilation);
          D dy = load<D>(fields + 2 * tap * kSpan + p);
          D dx = load<D>(fields + (2 * tap + 1) * kSpan + p);
          const auto inside =
              (dy > -1 - row) & (dy < height - row) & (dx > -1 - column) & (dx < width - column);
          dy = inside ? dy : D{};
          dx = inside ? dx : D{};
          const D corner = (row + floor(dy) + 2) * (width + 1) + (column + floor(dx) + 1);
          Places<T>& to = places[tap];
          store(to.corner + p, inside ? corner : D{});

          const Narrow down = as_stored<T>(dy - floor(dy));
          const Narrow right = as_stored<T>(dx - floor(dx));
          const Narrow mask =
              call_.in.mask ? load<Narrow>(fields + (2 * taps_ + tap) * kSpan + p) : splat<Narrow>(1);
          const Narrow upper = mask * (1 - down);
          const Narrow lower = mask * down;
          store(to.down + p, down);
          store(to.right + p, right);
          store(to.mask + p, mask);
          store(to.shares[0] + p, upper * (1 - right));
          store(to.shares[1] + p, upper * right);
          store(to.shares[2] + p, lower * (1 - right));
          store(to.shares[3] + p, lower * right);
        }
      }
    }
  }

  const ConvolutionCall& call_;
  Index taps_;
  // A row of kSpan for each offset, and then for each factor of the mask.
  PerWorker<T> fields_;
  PerWorker<Places<T>> places_;
};

}  // namespace visionops::VISIONOPS_ISA
