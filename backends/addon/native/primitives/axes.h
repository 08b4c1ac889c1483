// The axes of a loop nest over strided operands, in the order of memory and joined wherever they can be.
#pragma once

#include <array>
#include <cstdlib>
#include <utility>

#include "../call.h"

namespace visionops {

template <int Operands>
class Axes {
 public:
  using Offsets = std::array<Index, Operands>;

  struct Axis {
    Index size = 1;
    Offsets strides = {};
    // A tile's length along the axis.
    Index chunk = 1;
  };

  // Only the first `operands` strides are in use.
  explicit Axes(int operands = Operands) : operands_(operands) {}
  void use_only(int operands) { operands_ = operands; }

  // Takes the axes of `shape` that `include` accepts. A null operand has strides of 0.
  template <typename Include>
  void span(std::span<const Index> shape, const std::array<const Index*, Operands>& strides,
            const Include& include) {
    for (Index i = std::ssize(shape) - 1; i >= 0; --i) {
      Axis axis{shape[i]};
      for (int operand = 0; operand < Operands; ++operand)
        axis.strides[operand] = strides[operand] ? strides[operand][i] : 0;
      if (include(i)) add(axis);
    }
    coalesce(0);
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

  Index elements() const {
    Index count = 1;
    for (int i = 0; i < rank_; ++i) count *= axes_[i].size;
    return count;
  }

 protected:
  bool continues(const Axis& inner, const Axis& outer) const {
    for (int operand = 0; operand < operands_; ++operand) {
      if (outer.strides[operand] != inner.size * inner.strides[operand]) return false;
    }
    return true;
  }

  int operands_, rank_ = 0;
  std::array<Axis, kMaxRank> axes_ = {};
};

}  // namespace visionops
