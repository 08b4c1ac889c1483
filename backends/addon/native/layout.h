// Where a tensor's elements lie in its buffer. This is checked here, once, for every kernel.
#pragma once

#include "fields.h"

namespace visionops {

struct Layout {
  // Reads the spec at `path`. Throws unless it stays clear of the buffer's start, and for an output, unless
  // each element has an address of its own.
  static Layout read(const Fields& fields, const std::string& path, bool is_output);

  bool operator==(const Layout&) const = default;

  DType dtype;
  std::vector<Index> shape, strides;
  Index offset, elements;
  // The size of the smallest buffer that holds it.
  Index extent_bytes;
};

}  // namespace visionops
