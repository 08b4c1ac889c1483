// Moves a block of elements between two sets of strides. It keeps every bit.
#pragma once

#include "nest.h"
#include "operands.h"

namespace visionops::VISIONOPS_ISA {

// The first strides are the destination's, and the second the source's. Offsets are in elements.
void copy_strided(Nest<2> nest, DType dtype, void* to, Index to_offset, const void* from, Index from_offset);

// On all threads. The two have one shape and dtype.
void copy_tensor(Host& host, const Tensor& from, const Tensor& to);

}  // namespace visionops::VISIONOPS_ISA
