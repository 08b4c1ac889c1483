// A loop nest over strided operands, and its division into tiles. Every primitive walks its tensors this way.
#pragma once

#include "../common/work.h"
#include "addon/native/primitives/axes.h"

namespace visionops::VISIONOPS_ISA {

// A task of fewer elements than this is over before a second thread has woken for it.
constexpr Index kTaskElements = 16 << 10;

template <int Operands>
class Nest : public Axes<Operands> {
  using Base = Axes<Operands>;
  using Base::axes_;
  using Base::operands_;
  using Base::rank_;

 public:
  using Base::Base;
  using typename Base::Offsets;

  // A tile runs along the two innermost axes, and has one index on the others.
  struct Tile {
    // Only those in use are set. Clearing them all would take as long as a small tile does.
    Offsets offsets;
    Index width, rows;
  };

  template <typename Include>
  static Nest over(std::span<const Index> shape, const std::array<const Index*, Operands>& strides,
                   const Include& include) {
    Nest nest;
    nest.span(shape, strides, include);
    return nest;
  }

  // Tiles of about `elements`, and at most `widest` wide. Two short inner axes give way to a longer second
  // one.
  void choose_tiles(Index elements, Index widest) {
    constexpr Index kFewestElements = 64;
    axes_[0].chunk = std::clamp<Index>(axes_[0].size, 1, std::min(elements, widest));
    for (int i = 2; i < rank_ && axes_[0].size * axes_[1].size < kFewestElements; ++i) {
      if (axes_[i].size > axes_[1].size) this->move(i, 1);
    }
    axes_[1].chunk = std::clamp<Index>(axes_[1].size, 1, elements / axes_[0].chunk);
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
};

}  // namespace visionops::VISIONOPS_ISA
