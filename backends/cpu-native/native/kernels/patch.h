// A task's way to the block of an image that it reads or writes: the tensor itself if that is already a tile,
// and otherwise a copy that stays in the worker's cache.
#pragma once

#include "tile.h"

namespace visionops::VISIONOPS_ISA {

// Addresses a block's first channel by the coordinates of the whole image.
template <typename T>
struct Patch {
  T* data;
  Index origin, batch_step, row_step, column_step;

  static Patch within(const View& view, Index first_channel) {
    return {static_cast<T*>(view.data), view.origin + first_channel, view.batch.stride, view.rows.stride,
            view.columns.stride};
  }

  static Patch holding(const Box& box, T* tile, Index pitch) {
    const Index row_step = box.columns.size() * pitch;
    Patch patch{tile, 0, box.rows.size() * row_step, row_step, pitch};
    patch.origin = -patch.offset(box.batch.begin, box.rows.begin, box.columns.begin);
    return patch;
  }

  Index offset(Index n, Index row, Index column) const {
    return origin + n * batch_step + row * row_step + column * column_step;
  }
  T* first(const Box& box) const { return data + offset(box.batch.begin, box.rows.begin, box.columns.begin); }
};

template <typename T>
class Source {
 public:
  // `fetches` boxes will be fetched, none larger than `largest`.
  Source(Host& host, const View& view, const Box& largest, Index fetches)
      : view_(view),
        pitch_(pitch(largest.channels.size())),
        staged_(host, worth_staging(view, largest, fetches) ? view.pixels() * pitch(view.channels.size) : 0),
        tiles_(host, view.is_tile<T>() || staged_.data() ? 0 : largest.pixels() * pitch_, fetches) {
    if (!staged_.data()) return;
    view_ = tile_view(staged_.data(), view.batch.size, view.rows.size, view.columns.size, view.channels.size,
                      pitch(view.channels.size));
    stage<T>(host, view, view_);
  }

  Patch<T> fetch(const Box& box, int worker) const {
    if (view_.is_tile<T>()) return Patch<T>::within(view_, box.channels.begin);
    read_tile(view_.crop(box), tiles_[worker], pitch_);
    return Patch<T>::holding(box, tiles_[worker], pitch_);
  }

 private:
  // A few channels stay packed, so that a row of taps is one run.
  static Index pitch(Index channels) { return channels < kLanes<T> ? channels : pitch_for<T>(channels); }

  // Under a wide dilation, every box spans much of the image.
  static bool worth_staging(const View& view, const Box& largest, Index fetches) {
    if (view.is_tile<T>() || view.empty()) return false;
    const double copied = static_cast<double>(fetches) * largest.pixels() * largest.channels.size();
    return copied > 3.0 * view.pixels() * view.channels.size;
  }

  View view_;
  // One for all boxes, since fewer channels can have the longer pitch.
  Index pitch_;
  Scratch<T> staged_;
  PerWorker<T> tiles_;
};

// Takes whole vectors, for up to `pixels` pixels of `pitch` channels at a time.
template <typename T>
class Sink {
 public:
  Sink(Host& host, const Target& target, bool fills_vectors, Index pixels, Index pitch,
       Index tasks = kManyTasks)
      : target_(target),
        in_place_(fills_vectors && target.view.is_tile<T>() && target.only_clamps()),
        pitch_(pitch),
        tiles_(host, in_place_ ? 0 : pixels * pitch, tasks) {}

  // The part of the activation that is left to the writer.
  Bounds<T> bounds() const { return in_place_ ? Bounds<T>::of(target_.activation) : Bounds<T>{}; }

  // The steps and the origin are the same for all channels of a block.
  Patch<T> open(const Box& box, int worker) const {
    if (!in_place_) return Patch<T>::holding(box, tiles_[worker], pitch_);
    Patch<T> patch = Patch<T>::within(target_.view, 0);
    patch.data += box.channels.begin;
    return patch;
  }

  void close(const Box& box, int worker) const {
    if (!in_place_) write_tile(tiles_[worker], pitch_, target_.crop(box));
  }

 private:
  Target target_;
  bool in_place_;
  Index pitch_;
  PerWorker<T> tiles_;
};

}  // namespace visionops::VISIONOPS_ISA
