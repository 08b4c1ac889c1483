// Where a deformable convolution samples, for a span of output pixels and one tap at a time, and the three
// things that are done at those places.
#pragma once

#include "deformable_planes.h"

namespace visionops::VISIONOPS_ISA {

constexpr Index kSpan = 96;

// Consecutive pixels of one output image: kSpan at most.
struct Span {
  Index image;
  Range pixels;

  // Some channels of a tensor with the output's pixels, as a view whose tile has a row for each channel.
  View in(const View& view, Range channels) const {
    return view.flattened().crop({{image, image + 1}, {0, 1}, pixels, channels}).swapped();
  }
};

template <typename V>
class Samples {
  using T = Element<V>;
  static constexpr int N = kLanesOf<V>;

 public:
  // `fields` holds 3 * kSpan elements for each tap.
  Samples(const Call& call, const Planes<V>& planes, Span span, T* fields)
      : call_(call),
        planes_(planes),
        span_(span),
        taps_(call.rows.kernel * call.columns.kernel),
        fields_(fields) {
    Index row = span.pixels.begin / call.y.width, column = span.pixels.begin % call.y.width;
    for (Index p = 0; p < kSpan; ++p) {
      rows_[p] = row * call.rows.stride - call.rows.before;
      columns_[p] = column * call.columns.stride - call.columns.before;
      if (++column == call.y.width) column = 0, ++row;
    }
  }

  // Calls body(tap) with the samples placed for that tap of a deformable group.
  template <typename Body>
  void for_each_tap(Index group, const Body& body) {
    read_fields(call_.in.offset, 2, group, fields_);
    if (call_.in.mask) read_fields(call_.in.mask, 1, group, fields_ + 2 * taps_ * kSpan);
    for (Index tap = 0; tap < taps_; ++tap) {
      place(tap);
      body(tap);
    }
  }

  // Each pixel's row of `columns` gets the group's samples times the mask.
  void gather(const T* plane, T* columns, Index column_pitch) const {
    const Index channels = planes_.channels;
    for (Index p = 0; p < span_.pixels.size(); ++p, columns += column_pitch) {
      const auto corners = corners_of(plane, p);
      const auto shares = shares_of(p);
      for (Index c = 0; c < channels; c += N) {
        const V upper = mul_add(shares[0], load<V>(corners[0] + c), shares[1] * load<V>(corners[1] + c));
        const V lower = mul_add(shares[2], load<V>(corners[2] + c), shares[3] * load<V>(corners[3] + c));
        store(columns + c, upper + lower, channels - c);
      }
    }
  }

  // The adjoint of `gather`, for some of the group's channels. What falls on the border is never read.
  void scatter(const T* columns, Index column_pitch, Range channels, T* plane) const {
    for (Index p = 0; p < span_.pixels.size(); ++p, columns += column_pitch) {
      const auto corners = corners_of(plane, p);
      const auto shares = shares_of(p);
      for (Index c = channels.begin; c < channels.end; c += N) {
        const V gradient = load<V>(columns + c);
        UNROLLED for (int i = 0; i < 4; ++i)
            store(corners[i] + c, mul_add(shares[i], gradient, load<V>(corners[i] + c)));
      }
    }
  }

  // From the gradient of the columns, each pixel's gradients of the two offsets and of the mask.
  void differentiate(const T* plane, const T* columns, Index column_pitch, T* d_row, T* d_column,
                     T* d_mask) const {
    const Index channels = planes_.channels;
    for (Index p = 0; p < span_.pixels.size(); ++p, columns += column_pitch) {
      const auto corners = corners_of(plane, p);
      V dots[4] = {};
      for (Index c = 0; c < channels; c += N) {
        const V gradient = keep_first(load<V>(columns + c), channels - c);
        UNROLLED for (int i = 0; i < 4; ++i) dots[i] = mul_add(gradient, load<V>(corners[i] + c), dots[i]);
      }
      const T down = down_[p], right = right_[p];
      const V upper = mul_add(right, dots[1], (1 - right) * dots[0]),
              lower = mul_add(right, dots[3], (1 - right) * dots[2]);
      const bool inside = corners_[p] != 0;
      d_row[p] = inside ? masks_[p] * sum_lanes(lower - upper) : 0;
      d_column[p] =
          inside ? masks_[p] * sum_lanes(mul_add(down, dots[3] - dots[2], (1 - down) * (dots[1] - dots[0])))
                 : 0;
      d_mask[p] = inside ? sum_lanes(mul_add(down, lower, (1 - down) * upper)) : 0;
    }
  }

  // Where a group's offsets (2 for each tap) or mask (1) lie in their tensor.
  View fields_in(const Tensor& tensor, Index per_tap, Index group) const {
    Image image = call_.y;
    image.channels = call_.deformable_groups * taps_ * per_tap;
    return span_.in(View::of(tensor, image), {group * taps_ * per_tap, (group + 1) * taps_ * per_tap});
  }

 private:
  void read_fields(const Tensor& tensor, Index per_tap, Index group, T* to) const {
    read_tile(fields_in(tensor, per_tap, group), to, kSpan);
  }

  // Positions are doubles, which hold every whole part exactly. The fraction never meets the whole part.
  void place(Index tap) {
    using D = Vec<double>;
    using Narrow = Vec<T, kLanes<double>>;
    const double tap_row = tap / call_.columns.kernel * call_.rows.dilation;
    const double tap_column = tap % call_.columns.kernel * call_.columns.dilation;
    const double height = call_.x.height, width = call_.x.width;
    const T *offsets = fields_ + 2 * tap * kSpan,
            *masks = call_.in.mask ? fields_ + (2 * taps_ + tap) * kSpan : nullptr;
    for (Index p = 0; p < span_.pixels.size(); p += kLanes<double>) {
      const D row = load<D>(rows_ + p) + tap_row, column = load<D>(columns_ + p) + tap_column;
      D dy = load<D>(offsets + p), dx = load<D>(offsets + kSpan + p);
      const auto inside = (dy > -1 - row) & (dy < height - row) & (dx > -1 - column) & (dx < width - column);
      dy = inside ? dy : D{}, dx = inside ? dx : D{};
      const D corner = (row + floor(dy) + 2) * (width + 1) + (column + floor(dx) + 1);
      store(corners_ + p, inside ? corner : D{});

      const Narrow down = as_stored<T>(dy - floor(dy)), right = as_stored<T>(dx - floor(dx));
      const Narrow mask = masks ? load<Narrow>(masks + p) : splat<Narrow>(1);
      const Narrow upper = mask * (1 - down), lower = mask * down;
      store(down_ + p, down), store(right_ + p, right), store(masks_ + p, mask);
      store(shares_[0] + p, upper * (1 - right)), store(shares_[1] + p, upper * right);
      store(shares_[2] + p, lower * (1 - right)), store(shares_[3] + p, lower * right);
    }
  }

  template <typename Pointer>
  std::array<Pointer, 4> corners_of(Pointer plane, Index p) const {
    const Pointer upper = plane + corners_[p] * planes_.pitch, lower = upper + planes_.row_step;
    return {upper, upper + planes_.pitch, lower, lower + planes_.pitch};
  }

  std::array<V, 4> shares_of(Index p) const {
    return {splat<V>(shares_[0][p]), splat<V>(shares_[1][p]), splat<V>(shares_[2][p]),
            splat<V>(shares_[3][p])};
  }

  const Call& call_;
  const Planes<V>& planes_;
  Span span_;
  Index taps_;
  T* fields_;
  // Where each pixel's first tap lies before its offset.
  alignas(kCacheLine) double rows_[kSpan], columns_[kSpan];
  // The upper left corner's pixel in the plane, the fractions, and each corner's share times the mask.
  alignas(kCacheLine) std::int32_t corners_[kSpan];
  alignas(kCacheLine) T down_[kSpan], right_[kSpan], masks_[kSpan], shares_[4][kSpan];
};

}  // namespace visionops::VISIONOPS_ISA
