// Images laid out for bilinear sampling: a tile for each deformable group, inside a border of zeros, so that
// no corner needs a bounds check.
#pragma once

#include "../common/tile.h"
#include "addon/native/operators/convolution.h"

namespace visionops::VISIONOPS_ISA {

// Calls body<V>() with the vector type that a deformable group's channels fill best.
template <typename T, typename Body>
void with_group_vector(const ConvolutionCall& call, const Body& body) {
  if constexpr (kVectorBytes > 16) {
    if (call.x.channels / call.deformable_groups <= kLanes<T> / 2)
      return body.template operator()<Vec<T, kLanes<T> / 2>>();
  }
  body.template operator()<Vec<T>>();
}

// A row's left border is also the right border of the row above. Two rows of zeros come first, so that pixel
// 0 has four zero corners: every sample outside the image is sent there.
template <typename V>
class Planes {
  using T = Element<V>;

 public:
  Planes(Host& host, const ConvolutionCall& call, Index images)
      : channels(call.x.channels / call.deformable_groups),
        pitch(round_up(channels, kLanesOf<V>)),
        row_step((call.x.width + 1) * pitch),
        host_(host),
        groups_(call.deformable_groups),
        height_(call.x.height),
        length_(length(call)),
        values_(host, images * groups_ * length_) {}

  // Of one group.
  const Index channels, pitch, row_step;

  static Index bytes_per_image(const ConvolutionCall& call) {
    return call.deformable_groups * length(call) * sizeof(T);
  }

  T* plane(Index image, Index group) const { return values_.data() + (image * groups_ + group) * length_; }

  void read(const ImageView& images) const {
    for_each_row(images, [&](T* row, Index length, const Block& block) {
      std::fill_n(row, length, T{});
      if (block.rows.size() > 0) read_tile(images.crop(block), row + pitch, pitch);
    });
  }

  // Leaves zeros behind.
  void move_to(const Target& images) const {
    for_each_row(images.view, [&](T* row, Index length, const Block& block) {
      if (block.rows.size() > 0) write_tile(row + pitch, pitch, images.crop(block));
      std::fill_n(row, length, T{});
    });
  }

  void clear(const ImageView& images) const {
    for_each_row(images, [](T* row, Index length, const Block&) { std::fill_n(row, length, T{}); });
  }

 private:
  static Index length(const ConvolutionCall& call) {
    const Index pitch = round_up(call.x.channels / call.deformable_groups, kLanesOf<V>);
    return round_up(((call.x.height + 3) * (call.x.width + 1) + 1) * pitch, kCacheLine / sizeof(T));
  }

  // The block of a border row has no rows.
  template <typename Body>
  void for_each_row(const ImageView& images, const Body& body) const {
    // About an L1 of floats.
    constexpr Index kTaskValues = 8192;
    const Split rows = Split::at_most(height_ + 3, kTaskValues / row_step);
    parallel(host_, images.batch.size * rows.parts * groups_, [&](Index task, int) {
      const Index group = task % groups_;
      const Index n = task / groups_ / rows.parts;
      const Range part = rows[task / groups_ % rows.parts];
      for (Index row = part.begin; row < part.end; ++row) {
        body(plane(n, group) + row * row_step, row_step + (row == height_ + 2 ? pitch : 0),
             {{n, n + 1},
              Range{row - 2, row - 1}.clipped(height_),
              {0, images.columns.size},
              {group * channels, (group + 1) * channels}});
      }
    });
  }

  Host& host_;
  Index groups_, height_, length_;
  Scratch<T> values_;
};

}  // namespace visionops::VISIONOPS_ISA
