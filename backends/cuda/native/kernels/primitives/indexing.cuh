// Gathers and scatters. An index outside its axis gathers 0, and scatters nothing.
#pragma once

#include "../../interface/primitives/indexing.h"
#include "../access.cuh"
#include "arithmetic.cuh"
#include "copy.cuh"

namespace visionops::cuda {

// Calls `body` with the distance from a line's start to where an index points, if that is inside. A negative
// index counts from the end.
template <typename Body>
DEVICE void with_position(const Indices& indices, Stride at, const Body& body) {
  Index index = indices.dtype == DType::kInt32 ? static_cast<const std::int32_t*>(indices.data)[at]
                                               : static_cast<const Index*>(indices.data)[at];
  if (index < 0) index += indices.size;
  if (index >= 0 && index < indices.size) body(steps(index, indices.stride));
}

DEVICE void run(Gather, const GatherArguments& args) {
  using A = GatherArguments;
  if (thread_in_grid() >= args.nest.items) return;
  const Offsets at(args.nest, thread_in_grid());
  with_unit<kVectorBytes>(args.lanes * args.element_bytes, [&]<typename Unit>() {
    Unit unit{};
    with_position(args.indices, at[A::kIndex],
                  [&](Stride along) { unit = unit_at<Unit>(args.x, at[A::kX] + along, args.element_bytes); });
    unit_at<Unit>(args.y, at[A::kY], args.element_bytes) = unit;
  });
}

template <typename T, int N, typename Stored>
DEVICE void blend_taps(const GatherArguments& args, const Stored* x) {
  using A = GatherArguments;
  const Offsets at(args.nest, thread_in_grid());
  Vector<T, N> sum{};
  ROLLED for (Count tap = 0; tap < args.taps; ++tap) {
    const T weight = static_cast<const T*>(args.weights)[at[A::kWeights] + steps(tap, args.weight_tap_step)];
    with_position(args.indices, at[A::kIndex] + steps(tap, args.index_tap_step), [&](Stride along) {
      const Vector<Stored, N> stored = vector_at<N>(x + (at[A::kX] + along));
      sum.add(weight, stored.template as<T>());
    });
  }
  vector_at<N>(static_cast<Stored*>(args.y) + at[A::kY]) = sum.template as<Stored>();
}

template <typename T>
DEVICE void run(WeightedGather<T>, const GatherArguments& args) {
  DEBUG_ASSERT(args.lanes == 1 || args.lanes == 4);
  if (thread_in_grid() >= args.nest.items) return;
  with_stored<T>(args.x, args.dtype, [&](const auto* x) {
    if (args.lanes == 4) return blend_taps<T, 4>(args, x);
    blend_taps<T, 1>(args, x);
  });
}

// Calls body(offset in the updates, offset in y, claim) if this thread has an update that lands.
template <typename Body>
DEVICE void with_update(const ScatterArguments& args, const Body& body) {
  using A = ScatterArguments;
  if (thread_in_grid() >= args.nest.items) return;
  const Offsets at(args.nest, thread_in_grid());
  with_position(args.indices, at[A::kIndex], [&](Stride along) {
    body(at[A::kUpdates], at[A::kY] + along, static_cast<Count>(at[A::kOrder]) + 1);
  });
}

DEVICE void run(ScatterClaim, const ScatterArguments& args) {
  with_update(args, [&](Stride, Stride to, Count claim) { atomicMax(args.claims + to, claim); });
}

DEVICE void run(ScatterReplace, const ScatterArguments& args) {
  with_update(args, [&](Stride from, Stride to, Count claim) {
    if (args.claims[to] != claim) return;
    with_unit<8>(args.element_bytes, [&]<typename Unit>() {
      static_cast<Unit*>(args.y)[to] = static_cast<const Unit*>(args.updates)[from];
    });
  });
}

template <typename T>
DEVICE void run(Scatter<T>, const ScatterArguments& args) {
  DEBUG_ASSERT(args.combine != Combine::kReplace);
  with_update(args, [&](Stride from, Stride to, Count) {
    const T update = static_cast<const T*>(args.updates)[from];
    if (args.combine == Combine::kAdd) {
      atomicAdd(static_cast<Wrapping<T>*>(args.y) + to, static_cast<Wrapping<T>>(update));
      return;
    }
    const Op op = args.combine == Combine::kMul   ? Op::kProd
                  : args.combine == Combine::kMin ? Op::kAmin
                                                  : Op::kAmax;
    BitsOf<T>* target = static_cast<BitsOf<T>*>(args.y) + to;
    for (BitsOf<T> expected = *target;;) {
      const auto joined = std::bit_cast<BitsOf<T>>(join(op, std::bit_cast<T>(expected), update));
      if (joined == expected) return;
      const BitsOf<T> found = atomicCAS(target, expected, joined);
      if (found == expected) return;
      expected = found;
    }
  });
}

}  // namespace visionops::cuda
