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

  static Patch within(const ImageView& view, Index first_channel) {
    return {static_cast<T*>(view.data), view.origin + first_channel, view.batch.stride, view.rows.stride,
            view.columns.stride};
  }

  static Patch holding(const Block& block, T* tile, Index pitch) {
    const Index row_step = block.columns.size() * pitch;
    Patch patch{tile, 0, block.rows.size() * row_step, row_step, pitch};
    patch.origin = -patch.offset(block.batch.begin, block.rows.begin, block.columns.begin);
    return patch;
  }

  Index offset(Index n, Index row, Index column) const {
    return origin + n * batch_step + row * row_step + column * column_step;
  }
  T* first(const Block& block) const {
    return data + offset(block.batch.begin, block.rows.begin, block.columns.begin);
  }
};

template <typename T>
class Source {
 public:
  // A few channels stay packed, so that a row of taps is one run.
  static Index pitch(Index channels) { return channels < kLanes<T> ? channels : pitch_for<T>(channels); }

  // `fetches` blocks will be fetched, none larger than `largest`.
  Source(Host& host, const ImageView& view, const Block& largest, Index fetches)
      : view_(view),
        pitch_(pitch(largest.channels.size())),
        staged_(host, worth_staging(view, largest, fetches) ? view.pixels() * pitch(view.channels.size) : 0),
        tiles_(host, view.is_tile<T>() || staged_.data() ? 0 : largest.pixels() * pitch_, fetches) {
    if (!staged_.data()) return;
    view_ = tile_view(staged_.data(), view.batch.size, view.rows.size, view.columns.size, view.channels.size,
                      pitch(view.channels.size));
    stage<T>(host, view, view_);
  }

  Patch<T> fetch(const Block& block, int worker) const {
    if (view_.is_tile<T>()) return Patch<T>::within(view_, block.channels.begin);
    read_tile(view_.crop(block), tiles_[worker], pitch_);
    return Patch<T>::holding(block, tiles_[worker], pitch_);
  }

 private:
  // A staged image leaves the cache and is read back, which is taken to cost as much as three copies.
  static constexpr double kMostCopies = 3;

  // Under a wide dilation, every block spans much of the image.
  static bool worth_staging(const ImageView& view, const Block& largest, Index fetches) {
    if (view.is_tile<T>() || view.empty()) return false;
    const double copied = static_cast<double>(fetches) * largest.pixels() * largest.channels.size();
    return copied > kMostCopies * view.pixels() * view.channels.size;
  }

  ImageView view_;
  // One for all blocks, since fewer channels can have the longer pitch.
  Index pitch_;
  Scratch<T> staged_;
  PerWorker<T> tiles_;
};

// Takes whole vectors, for up to `pixels` pixels of `pitch` channels at a time.
template <typename T>
class Sink {
 public:
  // `may_be_in_place` says that the writer stores nothing but a pixel's own channels, and sees to the
  // residual and the curve.
  Sink(Host& host, const Target& target, bool may_be_in_place, Index pixels, Index pitch,
       Index tasks = kManyTasks)
      : target_(target),
        in_place_(may_be_in_place && can_be_in_place(target)),
        pitch_(pitch),
        tiles_(host, in_place_ ? 0 : pixels * pitch, tasks) {}

  static bool can_be_in_place(const Target& target) {
    return target.view.is_tile<T>() && !target.accumulate && !target.epilogue.program;
  }

  // The steps and the origin are the same for all channels of a block.
  Patch<T> open(const Block& block, int worker) const {
    if (!in_place_) return Patch<T>::holding(block, tiles_[worker], pitch_);
    Patch<T> patch = Patch<T>::within(target_.view, 0);
    patch.data += block.channels.begin;
    return patch;
  }

  // What is left to the writer of some channels. A residual that it cannot reach comes later, and so the
  // curve.
  Finish<T> finish(Range channels) const {
    const T* residual = static_cast<const T*>(target_.residual);
    if (!in_place_) return {nullptr, residual ? Curve{} : target_.epilogue.curve};
    return {residual ? residual + channels.begin : nullptr, target_.epilogue.curve,
            (channels.size() - 1) % kLanes<T> + 1};
  }

  void close(const Block& block, int worker) const {
    if (in_place_) return;
    Target rest = target_.crop(block);
    if (const TileProgram* program = rest.epilogue.program)
      return program->write(tiles_[worker], pitch_, rest, block.channels.begin, worker);
    if (!rest.residual) rest.epilogue.curve = {};
    write_tile(tiles_[worker], pitch_, rest);
  }

 private:
  Target target_;
  bool in_place_;
  Index pitch_;
  PerWorker<T> tiles_;
};

}  // namespace visionops::VISIONOPS_ISA
