#pragma once

#include "nests.h"

namespace visionops::cuda {

// Copies a tensor into a view of its shape and dtype, which begins at `to`.
void copy_into(Job& job, const Tensor& from, void* to, const Index* strides);

}  // namespace visionops::cuda
