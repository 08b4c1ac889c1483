// A loop nest over strided operands, and its division into tiles. Every primitive walks its tensors this way.
#pragma once

#include <array>
#include <cstdlib>
#include <utility>

#include "../common/work.h"

namespace visionops::VISIONOPS_ISA {

// A task of fewer elements than this is over before a second thread has woken for it.
constexpr Index kTaskElements = 16 << 10;

template <int Operands>
class Nest {
 public:
  using Offsets = std::array<Index, Operands>;

  struct Axis {
    Index size = 1;
    Offsets strides = {};
    // A tile's length along the axis.
    Index chunk = 1;
  };

  // A tile runs along the two innermost axes, and has one index on the others.
  struct Tile {
    // Only those in use are set. Clearing them all would take as long as a small tile does.
    Offsets offsets;
    Index width, rows;
  };

  // Only the first `operands` strides are in use.
  explicit Nest(int operands = Operands) : operands_(operands) {}

  // The axes of `shape` that `include` accepts. A null operand has strides of 0.
  template <typename Include>
  static Nest over(std::span<const Index> shape, const std::array<const Index*, Operands>& strides,
                   const Include& include) {
    Nest nest;
    for (Index i = std::ssize(shape) - 1; i >= 0; --i) {
      Axis axis{shape[i]};
      for (int operand = 0; operand < Operands; ++operand)
        axis.strides[operand] = strides[operand] ? strides[operand][i] : 0;
      if (include(i)) nest.add(axis);
    }
    nest.coalesce(0);
    return nest;
  }

  int rank() const { return rank_; }
  // The innermost first. Past the rank there are axes of size 1.
  Axis& operator[](int i) { return axes_[i]; }
  const Axis& operator[](int i) const { return axes_[i]; }

  // Outside those that are there.
  void add(const Axis& axis) {
    if (axis.size != 1) axes_[rank_++] = axis;
  }

  // Sorts the axes into the order of one operand's memory, and joins those that continue one another in all.
  void coalesce(int leader) {
    for (int sorted = 1; sorted < rank_; ++sorted) {
      for (int i = sorted; i > 0 && is_inside(axes_[i], axes_[i - 1], leader); --i)
        std::swap(axes_[i], axes_[i - 1]);
    }
    const int all = std::exchange(rank_, 0);
    for (int i = 0; i < all; ++i) {
      const Axis axis = std::exchange(axes_[i], {});
      if (rank_ > 0 && continues(axes_[rank_ - 1], axis)) {
        axes_[rank_ - 1].size *= axis.size;
      } else {
        add(axis);
      }
    }
  }

  // Axes that an operand does not move along count as its outermost.
  static bool is_inside(const Axis& a, const Axis& b, int operand) {
    return a.strides[operand] != 0 &&
           (b.strides[operand] == 0 || std::abs(a.strides[operand]) < std::abs(b.strides[operand]));
  }

  void move(int from, int to) {
    std::rotate(axes_.begin() + to, axes_.begin() + from, axes_.begin() + from + 1);
  }

  // Tiles of about `elements`, and at most `widest` wide. Two short inner axes give way to a longer second
  // one.
  void choose_tiles(Index elements, Index widest) {
    constexpr Index kFewestElements = 64;
    axes_[0].chunk = std::clamp<Index>(axes_[0].size, 1, std::min(elements, widest));
    for (int i = 2; i < rank_ && axes_[0].size * axes_[1].size < kFewestElements; ++i) {
      if (axes_[i].size > axes_[1].size) move(i, 1);
    }
    axes_[1].chunk = std::clamp<Index>(axes_[1].size, 1, elements / axes_[0].chunk);
  }

  Index elements() const {
    Index count = 1;
    for (int i = 0; i < rank_; ++i) count *= axes_[i].size;
    return count;
  }

  Index tiles() const {
    Index count = 1;
    for (int i = 0; i < rank_; ++i) count *= ceil_div(axes_[i].size, axes_[i].chunk);
    return count;
  }

  Tile tile(Index index) const {
    Tile tile;
    tile.rows = 1;
    for (int i = 0; i < std::max(rank_, 1); ++i) {
      const auto& [size, strides, chunk] = axes_[i];
      Index first = index * chunk;
      if (i + 1 < rank_) {
        const Index parts = chunk == 1 ? size : ceil_div(size, chunk);
        first = index % parts * chunk;
        index /= parts;
      }
      for (int k = 0; k < (Operands > kFewOperands ? operands_ : Operands); ++k)
        tile.offsets[k] = (i > 0 ? tile.offsets[k] : 0) + first * strides[k];
      if (i < 2) (i == 0 ? tile.width : tile.rows) = std::min(chunk, size - first);
    }
    return tile;
  }

  // The tiles in tasks, where each element takes `cost` times the work of a copy.
  Split tasks(Index cost = 1) const {
    const Index per_tile = axes_[0].chunk * axes_[1].chunk * std::max<Index>(cost, 1);
    return Split::at_most(tiles(), ceil_div(kTaskElements, per_tile));
  }

  // Calls body(tile, worker) for every tile, on all threads.
  template <typename Body>
  void for_each_tile(Host& host, Index cost, const Body& body) const {
    const Split split = tasks(cost);
    parallel(host, split.parts, [&](Index task, int worker) {
      const Range own = split[task];
      for (Index index = own.begin; index < own.end; ++index) body(tile(index), worker);
    });
  }

 private:
  // Up to this many, all are in use.
  static constexpr int kFewOperands = 8;

  bool continues(const Axis& inner, const Axis& outer) const {
    for (int operand = 0; operand < operands_; ++operand) {
      if (outer.strides[operand] != inner.size * inner.strides[operand]) return false;
    }
    return true;
  }

  int operands_, rank_ = 0;
  std::array<Axis, kMaxRank> axes_ = {};
};

}  // namespace visionops::VISIONOPS_ISA
