// gather@1 and scatter@1.
#pragma once

#include "addon/native/primitives/op.h"
#include "elements.h"
#include "nests.h"

namespace visionops::cuda {

// Positions along an axis of `size` elements, which lie `stride` apart.
struct Indices {
  const void* data;
  Index size;
  DType dtype;
  Stride stride;
};

struct GatherArguments {
  enum Operand { kY, kX, kIndex, kWeights };

  void *x, *y, *weights;
  Indices indices;
  DType dtype;
  // Over y, in items of `lanes` elements that share their index. kX leads to the start of a line.
  Nest<4> nest;
  Count lanes, element_bytes;
  Count taps;
  Stride index_tap_step, weight_tap_step;
};

struct Gather : NestKernel<GatherArguments> {};

// With weights. Its items are quads or single elements.
template <typename T>
struct WeightedGather : NestKernel<GatherArguments> {};

struct ScatterArguments {
  enum Operand { kUpdates, kIndex, kY, kOrder };

  void *updates, *y;
  Indices indices;
  Combine combine;
  Count element_bytes;
  // Over the updates. kY leads to the start of a line, and kOrder is the coordinate along it.
  Nest<4> nest;
  // For each element of y, one more than the order of the last update that lands on it.
  Count* claims;
};

// Combines atomically, in no fixed order.
template <typename T>
struct Scatter : NestKernel<ScatterArguments> {};

// Of the updates that replace one element the last must win. So all claim it first, and then that one writes.
struct ScatterClaim : NestKernel<ScatterArguments> {};
struct ScatterReplace : NestKernel<ScatterArguments> {};

}  // namespace visionops::cuda
