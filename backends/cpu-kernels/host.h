// What the runtime lends to the kernels: memory and threads.
#pragma once

#include <cassert>

#include "addon/native/planner.h"

namespace visionops {

// Every buffer and scratch block is aligned to this, and may be read (never written) this far past its end.
// That is why no kernel has a masked load. A view with an offset is aligned only to its element.
constexpr Index kCacheLine = 64;

// After a failed allocation `parallel` runs nothing, and the call fails when the kernel returns. So a kernel
// checks no allocation, and touches borrowed memory only inside `parallel`.
class Host {
 public:
  using Task = void (*)(const void* context, Index task, int worker);

  virtual int threads() const = 0;
  // A worker's number is below both `threads` and `tasks`.
  virtual void parallel(Index tasks, Task task, const void* context) = 0;
  virtual void* borrow(Index bytes) = 0;
  virtual void give_back(void* scratch) = 0;
  // Memory that stays with the input at Tensor::position until its values change. The caller fills it if it
  // is new. Other kernels, and other views of the same buffer, have forms of their own.
  virtual Packing packing(Index input, const PackingKey& key, Index bytes) = 0;

 protected:
  ~Host() = default;
};

// Each instruction set's build of the kernels has one, named kKernels.
using KernelTable = std::span<const Kernel<Host>>;

}  // namespace visionops
