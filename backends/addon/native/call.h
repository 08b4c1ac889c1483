// A call as a kernel sees it: the state that its `prepare` kept, and lists of strided views.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include "dtype.h"

namespace visionops {

constexpr Index kMaxRank = 16;

// A view of a buffer, which holds all of its elements. No two elements of an output share an address.
struct Tensor {
  std::string_view name = {};
  // The element at index 0 of every axis. Null in `prepare`, and for a tensor that is absent or empty.
  void* data = nullptr;
  DType dtype = DType::kFloat32;
  // Of an output: add to its values. Otherwise they are arbitrary, and the kernel writes every one.
  bool accumulate = false;
  std::span<const Index> shape = {};
  // In elements. An input's may be 0 or negative. They are 0 on an axis of size 1, and in an empty tensor.
  std::span<const Index> strides = {};
  Index elements = 0;
  // From the buffer's start to `data`, in elements.
  Index offset = 0;
  // Among the call's inputs and then its outputs. An absent tensor has -1.
  Index position = -1;

  Index rank() const { return std::ssize(shape); }
  Index bytes() const { return elements * size_of(dtype); }
  bool is_present() const { return position >= 0; }
  // Whether it has elements.
  explicit operator bool() const { return elements > 0; }

  void point_at(std::byte* buffer) {
    if (elements > 0) data = buffer + offset * size_of(dtype);
  }

  // Whether its elements lie in row-major order, without gaps.
  bool is_dense() const {
    if (elements == 0) return true;
    Index inner = 1;
    for (Index axis = rank() - 1; axis >= 0; --axis) {
      if (shape[axis] > 1 && strides[axis] != inner) return false;
      inner *= shape[axis];
    }
    return true;
  }
};

// A call's inputs or its outputs, in the order of their specs. What is not there is an absent tensor.
class Operands {
 public:
  explicit Operands(std::span<const Tensor> tensors) : tensors_(tensors) {}

  Index size() const { return std::ssize(tensors_); }
  auto begin() const { return tensors_.begin(); }
  auto end() const { return tensors_.end(); }

  const Tensor& operator[](Index i) const { return i >= 0 && i < size() ? tensors_[i] : kAbsent; }

  // A linear search: go through a long list by position.
  const Tensor& operator[](std::string_view name) const {
    const auto found = std::ranges::find(tensors_, name, &Tensor::name);
    return found == end() ? kAbsent : *found;
  }

 private:
  static constexpr Tensor kAbsent{};
  std::span<const Tensor> tensors_;
};

// At least one output has elements, and no output shares a buffer with another tensor.
struct Call {
  Operands inputs, outputs;
  const void* kept_state;

  // What `prepare` gave to Planner::keep.
  template <typename State>
  const State& state() const {
    return *static_cast<const State*>(kept_state);
  }
};

class Planner;

// One line of a backend's table. `Context` is what that backend lends to a kernel while it runs.
template <typename Context>
struct Kernel {
  std::string_view id;
  // Once for a plan, on JavaScript's thread: checks the call, and works out what depends on shapes alone.
  void (*prepare)(Planner&);
  // For each call, on the device's thread. It only reads the plan.
  void (*run)(const Call&, Context&);
};

// Tells apart the packed forms that one kernel makes of one view.
using PackingKey = std::array<Index, 16>;

struct Packing {
  void* data;
  bool filled;
};

}  // namespace visionops
