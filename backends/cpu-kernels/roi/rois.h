// What the ROI operators share: the boxes by image, and the tasks that pass over them.
//
// All four kernels work on a few vectors of channels at a time. A planar image is transposed into L2 once for
// all of its boxes, and each box's bins are transposed on their way out.
#pragma once

#include <span>

#include "../common/patch.h"
#include "addon/native/operators/roi.h"

namespace visionops::VISIONOPS_ISA {

template <typename T>
struct Roi {
  // A void box has the image -1.
  Index image, index;
  // The corners times the scale.
  T left, top, right, bottom;
};

// Sorted by image, and within an image by index.
template <typename T>
class Rois {
 public:
  Rois(const RoiCall& call, Host& host) : boxes_(host, call.y.batch) {
    parallel(host, 1, [&](Index, int) {
      count_ = call.y.batch;
      with_stored<T>(call.in.rois.data, call.in.rois.dtype, [&](const auto* rois) {
        for (Index k = 0; k < count_; ++k) boxes_.data()[k] = read(call, rois + 5 * k, k);
      });
      const auto before = [](const Roi<T>& a, const Roi<T>& b) {
        return std::pair(a.image, a.index) < std::pair(b.image, b.index);
      };
      std::sort(boxes_.data(), boxes_.data() + count_, before);
    });
  }

  Index count() const { return count_; }
  const Roi<T>& operator[](Index position) const { return boxes_.data()[position]; }

  Range of_image(Index image) const {
    const auto first_of = [&](Index n) {
      const auto earlier = [n](const Roi<T>& box) { return box.image < n; };
      return std::partition_point(boxes_.data(), boxes_.data() + count_, earlier) - boxes_.data();
    };
    return {first_of(image), first_of(image + 1)};
  }

  // Calls body(position, box) for every box but the void ones, on all threads.
  template <typename Body>
  void for_each(Host& host, const Body& body) const {
    // One box is too little work to pay for a task.
    constexpr Index kTaskBoxes = 32;
    const Split split = Split::at_most(count_, kTaskBoxes);
    parallel(host, split.parts, [&](Index task, int) {
      for (Index i = split[task].begin; i < split[task].end; ++i) {
        if ((*this)[i].image >= 0) body(i, (*this)[i]);
      }
    });
  }

 private:
  template <typename Stored>
  static Roi<T> read(const RoiCall& call, const Stored* row, Index index) {
    // Past this, a float no longer holds every whole pixel.
    constexpr T kFarthestCorner = 1 << 24;
    const T scale = static_cast<T>(call.spatial_scale);
    const double image = load<Vec<T>>(row)[0];
    bool valid = image > -1 && image < call.x.batch;
    T corners[4];
    for (int i = 0; i < 4; ++i) {
      corners[i] = load<Vec<T>>(row + 1 + i)[0] * scale;
      valid = valid && std::abs(corners[i]) <= kFarthestCorner;
    }
    if (!valid) return {-1, index, 0, 0, 0, 0};
    return {static_cast<Index>(image), index, corners[0], corners[1], corners[2], corners[3]};
  }

  Scratch<Roi<T>> boxes_;
  Index count_ = 0;
};

// As many vectors as a bin's running results can keep in registers.
template <typename T>
constexpr Index kMostRoiChannels = 4 * kLanes<T>;

// The channels that a task takes: as many as keep its part of the image in L2.
template <typename T>
Index roi_channels(Index channels, Index pixels, int threads) {
  constexpr Index kImageBytes = 512 << 10;
  constexpr Index kLine = kCacheLine / sizeof(T);
  const Index most = std::min(kMostRoiChannels<T>, std::max(kLine, channels / threads));
  return std::bit_floor<std::uint64_t>(
      std::clamp<Index>(kImageBytes / sizeof(T) / std::max<Index>(pixels, 1), kLine, most));
}

inline Range channels_of(const RoiCall& call, Index block, Index width) {
  return Range{block * width, (block + 1) * width}.clipped(call.x.channels);
}

// A box's bins in y, for some channels.
inline Block bins_of(const RoiCall& call, Index index, Range channels) {
  return {{index, index + 1}, {0, call.y.height}, {0, call.y.width}, channels};
}

// Fetches a block of y, or of a tensor like it, a few bins at a time between computations. The wait for
// memory would otherwise be the longest part of a box.
class BinPrefetcher {
 public:
  BinPrefetcher() = default;
  BinPrefetcher(const RoiCall& call, const Tensor& tensor, const Block& block) {
    const Index size = size_of(tensor.dtype);
    next_ = reinterpret_cast<std::uintptr_t>(tensor.data) +
            ImageView::of(tensor, call.y).crop(block).origin * size;
    bytes_ = block.channels.size() * size;
    // A planar block is all in one piece.
    step_ = call.y.channels_last ? call.y.channels * size : bytes_;
  }

  ALWAYS_INLINE void advance(Index bins) {
    for (; bins > 0; --bins, next_ += step_) {
      for (Index byte = 0; byte < bytes_; byte += kCacheLine) prefetch_line(next_ + byte);
    }
  }

 private:
  std::uintptr_t next_ = 0;
  Index bytes_ = 0, step_ = 0;
};

// The forward pass's tasks. `reach(position)` gives the rows and columns that a box reads.
template <typename T>
class RoiForward {
 public:
  template <typename Reach>
  RoiForward(const RoiCall& call, Host& host, const Rois<T>& boxes, const Reach& reach)
      : call_(call), host_(host), x_(ImageView::of(call.in.x, call.x)), sets_(host, boxes.count()) {
    parallel(host, 1, [&](Index, int) {
      for (Index first = 0; first < boxes.count();) {
        const Index image = boxes[first].image;
        const Index end = boxes.of_image(image).end;
        add_sets({first, end}, image, [&](Index i) { return image < 0 ? Block{} : reach(i); });
        first = end;
      }
    });
    width_ = roi_channels<T>(call.x.channels, x_.is_tile<T>() ? 0 : most_pixels_, 1);
  }

  // The most channels of a task.
  Index width() const { return width_; }
  Index count() const { return count_ * blocks(); }

  // Calls body(position, x, channels, worker) for every box and all channels.
  template <typename Body>
  void run(const Body& body) const {
    const Block largest{{0, 1}, {0, 1}, {0, most_pixels_}, channels_of(call_, 0, width_)};
    const Source<T> source(host_, x_, largest, count());
    parallel(host_, count(), [&](Index task, int worker) {
      auto [positions, block] = sets_.data()[task / blocks()];
      block.channels = channels_of(call_, task % blocks(), width_);
      const Patch<T> x = source.fetch(block, worker);
      for (Index i = positions.begin; i < positions.end; ++i) body(i, x, block.channels, worker);
    });
  }

 private:
  // Rois of one image, and a part of the image that holds all that they read.
  struct Set {
    Range positions;
    Block block;
  };

  Index blocks() const { return ceil_div(call_.x.channels, width_); }

  template <typename Reach>
  void add_sets(Range positions, Index image, const Reach& reach) {
    const Range batch = image < 0 ? Range{} : Range{image, image + 1};
    // A box's rows are short, and cost whole cache lines: about one and a half of floats more than they use.
    constexpr Index kRowOverhead = 24;
    double separately = 0;
    for (Index i = positions.begin; i < positions.end; ++i)
      separately += reach(i).rows.size() * (reach(i).columns.size() + kRowOverhead);
    if (x_.is_tile<T>() || separately < call_.x.height * call_.x.width) {
      for (Index i = positions.begin; i < positions.end; ++i)
        add_set({i, i + 1}, {batch, reach(i).rows, reach(i).columns, {}});
      return;
    }
    // With few channels, threads share the boxes instead.
    const Index tasks = call_.x.batch * ceil_div(call_.x.channels, kCacheLine / sizeof(T));
    const Split split{positions.size(),
                      std::min(positions.size(), ceil_div(host_.threads(), std::max<Index>(tasks, 1)))};
    for (Index part = 0; part < split.parts; ++part) {
      add_set({positions.begin + split[part].begin, positions.begin + split[part].end},
              {batch, {0, call_.x.height}, {0, call_.x.width}, {}});
    }
  }

  void add_set(Range positions, const Block& block) {
    sets_.data()[count_] = {positions, block};
    ++count_;
    most_pixels_ = std::max(most_pixels_, block.pixels());
  }

  const RoiCall& call_;
  Host& host_;
  ImageView x_;
  Scratch<Set> sets_;
  Index count_ = 0, most_pixels_ = 0, width_;
};

// The backward pass's tasks. Each owns some channels of one image, and takes the boxes in order, so it needs
// no atomics.
template <typename T>
class RoiBackward {
 public:
  RoiBackward(const RoiCall& call, Host& host, const Rois<T>& boxes)
      : call_(call),
        host_(host),
        boxes_(boxes),
        width_(roi_channels<T>(call.x.channels, call.x.height * call.x.width, host.threads())) {}

  // The pitch of both tiles.
  Index width() const { return width_; }
  Index count() const { return call_.x.batch * blocks(); }

  // body(position, block, next block, dy, sums, worker) adds a tile of a block of dy to a tile of the box's
  // whole image. That has one more pixel at its end, for what belongs nowhere.
  template <typename Body>
  void run(const Body& body) const {
    const ImageView dy = ImageView::of(call_.in.dy, call_.y);
    const Target dx = Target::of(call_.out.x, call_.x);
    const Index length = (call_.x.height * call_.x.width + 1) * width_;
    const PerWorker<T> sums(host_, length, count());
    const PerWorker<T> tiles(host_, dy.empty() ? 0 : call_.y.height * call_.y.width * width_, count());
    parallel(host_, count(), [&](Index task, int worker) {
      Block image = dx.view.whole();
      image.batch = {task / blocks(), task / blocks() + 1};
      image.channels = channels_of(call_, task % blocks(), width_);
      std::fill_n(sums[worker], length, T{});
      const Range positions = boxes_.of_image(image.batch.begin);
      for (Index i = positions.begin; i < positions.end; ++i) {
        const Block block = bins_of(call_, boxes_[i].index, image.channels);
        read_tile(dy.crop(block), tiles[worker], width_);
        const Block next = bins_of(call_, boxes_[std::min(i + 1, positions.end - 1)].index, image.channels);
        body(i, block, next, tiles[worker], sums[worker], worker);
      }
      write_tile(sums[worker], width_, dx.crop(image));
    });
  }

 private:
  Index blocks() const { return ceil_div(call_.x.channels, width_); }

  const RoiCall& call_;
  Host& host_;
  const Rois<T>& boxes_;
  Index width_;
};

}  // namespace visionops::VISIONOPS_ISA
