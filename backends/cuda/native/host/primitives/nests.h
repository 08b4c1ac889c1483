// Turns a call's axes into a kernel's loop nest, and shares rows out among threads.
#pragma once

#include "../job.h"
#include "addon/native/primitives/axes.h"
#include "addon/native/primitives/calls.h"
#include "tuning.h"

namespace visionops::cuda {

using Strides = std::array<Index, kMaxRank>;

Strides dense_strides(std::span<const Index> shape);

// The axes of `shape` but for `skipped`, in the order of the first operand's memory. A null one has strides
// of 0.
template <std::size_t Operands>
Axes<Operands> axes_of(std::span<const Index> shape, const Index* const (&strides)[Operands],
                       Index skipped = -1) {
  Axes<Operands> axes;
  axes.span(shape, std::to_array(strides), [&](Index axis) { return axis != skipped; });
  return axes;
}

// A tensor's strides, with the starts of its lines along `axis` for its elements.
inline Strides lines_of(const Tensor& tensor, Index axis) {
  Strides strides{};
  std::ranges::copy(tensor.strides, strides.begin());
  strides[axis] = 0;
  return strides;
}

// Refuses a view that repeats its elements more often than a kernel can count.
inline void require_countable(Planner& planner, Index elements, std::string_view what) {
  if (elements > kMaxSize) planner.too_large(std::string(what) + " more than 2147483647 elements");
}

// An item is `lanes` elements of the innermost axis.
template <int Operands>
Extents extents_of(const Axes<Operands>& axes, Index lanes = 1) {
  Extents extents{static_cast<Count>(std::max(axes.rank(), 1)), 1, {}};
  for (Count i = 0; i < extents.rank; ++i) {
    extents.sizes[i] = counted(ceil_div(axes[i].size, i == 0 ? lanes : 1));
    extents.items = counted(Index{extents.items} * extents.sizes[i]);
  }
  return extents;
}

template <int Operands>
Nest<Operands> nest_of(const Axes<Operands>& axes, Index lanes = 1) {
  Nest<Operands> nest{extents_of(axes, lanes), {}};
  for (Count i = 0; i < nest.rank; ++i) {
    for (int k = 0; k < Operands; ++k) nest.strides[i][k] = axes[i].strides[k] * (i == 0 ? lanes : 1);
  }
  return nest;
}

// Where the elements of one of a nest's operands begin.
struct Start {
  const void* data;
  Index element_bytes;

  Start(const void* data, Index element_bytes) : data(data), element_bytes(element_bytes) {}
  Start(const Tensor& tensor) : Start(tensor.data, size_of(tensor.dtype)) {}
};

// The most elements, up to the power of two `most`, that are always one aligned access to each of the first
// operands. The other operands must not change among them, and `steps` are further strides of the first.
template <int Operands>
Count common_lanes(const Axes<Operands>& axes, Index most, std::initializer_list<Start> starts,
                   std::initializer_list<Index> steps = {}) {
  Index bits = most | axes[0].size;
  for (const Index step : steps) bits |= step;
  for (int k = 0; k < Operands; ++k) {
    const bool moves = k < std::ssize(starts);
    if (axes[0].strides[k] != moves) return 1;
    if (!moves) continue;
    bits |= address_of(starts.begin()[k].data) / starts.begin()[k].element_bytes;
    for (int i = 1; i < axes.rank(); ++i) bits |= axes[i].strides[k];
  }
  return bits & -bits;
}

// For a kernel with a thread for each item.
inline Index blocks_for(Index items) { return ceil_div(items, kBlockThreads); }

// The threads that keep the card's memory busy.
Index threads_to_fill(const Job& job);

// How to reduce `rows` of `length` items each. A thread has at least `fewest_items` where that leaves the
// card idle.
Fold fold_for(const Job& job, Index rows, Index length, bool are_rows_adjacent, Index fewest_items);

}  // namespace visionops::cuda
