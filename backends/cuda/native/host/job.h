// One call on its way into the stream. Its scratch memory goes back to the pool as soon as it is enqueued,
// which is safe since whatever takes that memory next is behind it in the same stream.
#pragma once

#include "addon/native/engine.h"
#include "gpu.h"
#include "tables.h"
#include "tuning.h"

namespace visionops::cuda {

struct Job {
  const BoundCall& bound;
  Gpu& gpu;
  Tables& tables;
  // Whether float32 products may go through the tensor cores.
  bool tf32;
  std::list<Allocation> borrowed = {};

  // The latest goes back first, so that a replay finds each block where the last one did.
  void* scratch(Index bytes) { return borrowed.emplace_front(bound.pool, bytes).data(); }

  // The card's copy of one of the plan's arrays.
  template <typename T>
  const T* table(std::span<const T> on_host) {
    return static_cast<const T*>(tables.on_card(bound, gpu, std::as_bytes(on_host)));
  }

  void* zeros(Index bytes) {
    void* memory = scratch(bytes);
    gpu.fill_with_zeros(memory, bytes);
    return memory;
  }

  // Makes a gradient ready to be added to.
  void clear_unless_accumulating(const Tensor& gradient) {
    if (!gradient.accumulate) gpu.fill_with_zeros(gradient.data, gradient.bytes());
  }
};

using TableEntry = visionops::Kernel<Job>;
extern const std::span<const TableEntry> kKernels;

constexpr DType sums_of(DType dtype) {
  return dtype == DType::kFloat16 ? DType::kFloat32 : dtype == DType::kInt8 ? DType::kInt32 : dtype;
}

constexpr Count lanes_of(DType dtype) { return kVectorBytes / size_of(dtype); }

[[noreturn]] inline void no_kernel() { throw Fault("NO_KERNEL", "cuda has no kernel for this dtype"); }

// Calls body<T>() with the type that kernels hold `dtype` in.
template <typename Body>
void with_element(DType dtype, const Body& body) {
  switch (dtype) {
    case DType::kFloat32:
      return body.template operator()<float>();
    case DType::kFloat64:
      return body.template operator()<double>();
    case DType::kFloat16:
      return body.template operator()<__half>();
    case DType::kInt8:
    case DType::kInt32:
      return body.template operator()<std::uint32_t>();
    case DType::kInt64:
      return body.template operator()<std::uint64_t>();
    case DType::kUint8:
    case DType::kBool:
      no_kernel();
  }
}

// Launches the kernel of a family that is for `dtype`.
template <template <typename> typename Family, typename Arguments>
void launch(Job& job, DType dtype, Index blocks, const Arguments& arguments) {
  with_element(dtype, [&]<typename T>() {
    if constexpr (Listed<Family<T>>) return job.gpu.launch<Family<T>>(blocks, arguments);
    no_kernel();
  });
}

}  // namespace visionops::cuda
