// The card's memory, in stream order: a block is freed behind the work that uses it, and nobody waits for
// that. A card without memory pools, as some virtual ones are, has to wait.
#pragma once

#include "gpu.h"

namespace visionops::cuda {

class Allocator {
 public:
  explicit Allocator(Gpu& gpu);
  ~Allocator() { close(); }

  // Null when there is no room.
  std::byte* allocate(Index bytes);
  void release(std::byte* memory) noexcept;
  // Hands what was released to the system, if the stream has got that far.
  void trim() noexcept;

 private:
  std::byte* try_to_allocate(Index bytes);
  void close() noexcept;

  Gpu& gpu_;
  // Our own, so that trimming it does nothing to another library's.
  CUmemoryPool pool_ = nullptr;
  // Follows the latest release.
  CUevent released_ = nullptr;
  bool needs_trim_ = false;
};

}  // namespace visionops::cuda
