#include "layout.h"

namespace visionops {
namespace {

// A view that repeats its elements can have more of them than any buffer. Up to this many, no count of
// bytes overflows.
constexpr Index kMostElements = Index{1} << 48;

Index element_count(const std::vector<Index>& shape, const std::string& path) {
  if (std::ranges::count(shape, 0) > 0) return 0;
  Index count = 1;
  for (const Index size : shape) {
    if (size > kMostElements / count) refuse(path + " is too large");
    count *= size;
  }
  return count;
}

std::vector<Index> dense_strides(const std::vector<Index>& shape) {
  std::vector<Index> strides(shape.size());
  Index inner = 1;
  for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    strides[axis] = inner;
    inner *= shape[axis];
  }
  return strides;
}

// Whether every axis steps over all that the axes with smaller strides reach.
bool has_distinct_addresses(const Layout& layout) {
  std::vector<std::pair<Index, Index>> axes;
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] > 1) axes.emplace_back(layout.strides[axis], layout.shape[axis]);
  }
  // A heap sort, which is a fraction of the usual one's code.
  std::ranges::partial_sort(axes, axes.end());
  Index reach = 0;
  for (const auto& [stride, size] : axes) {
    if (stride <= reach) return false;
    reach += stride * (size - 1);
  }
  return true;
}

// One past the last element, counted from the buffer's start.
Index extent_of(const Layout& layout, const std::string& path) {
  Index first = layout.offset;
  Index last = layout.offset;
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    const Index reach = layout.strides[axis] * (layout.shape[axis] - 1);
    (reach < 0 ? first : last) += reach;
    if (first < 0) refuse(path + " begins before its buffer");
    if (last >= kMaxSize) refuse(path + " ends past any buffer");
  }
  return last + 1;
}

}  // namespace

Layout Layout::read(const Fields& fields, const std::string& path, bool is_output) {
  const std::optional<DType> dtype = dtype_named(fields.text(path + ".dtype"));
  if (!dtype) refuse(path + ".dtype is unknown");
  Layout layout{*dtype, fields.integers(path + ".shape", 0, kMaxSize), {}, 0, 0, 0};
  if (std::ssize(layout.shape) > kMaxRank) refuse(path + " has more than 16 axes");
  layout.elements = element_count(layout.shape, path);
  if (layout.elements == 0) {
    layout.strides.resize(layout.shape.size());
    return layout;
  }

  if (fields.has(path + ".offset")) layout.offset = fields.integer(path + ".offset");
  layout.strides = fields.has(path + ".strides") ? fields.integers(path + ".strides", -kMaxSize, kMaxSize)
                                                 : dense_strides(layout.shape);
  if (layout.strides.size() != layout.shape.size()) refuse(path + " needs one stride for each axis");
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] == 1) layout.strides[axis] = 0;
  }
  layout.extent_bytes = extent_of(layout, path) * size_of(layout.dtype);
  if (is_output && !has_distinct_addresses(layout))
    refuse(path + " needs positive strides that keep its elements apart");
  return layout;
}

}  // namespace visionops
