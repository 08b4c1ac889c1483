#include "host_heap.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

namespace visionops {
namespace {

constexpr Index kHugePage = 2 << 20;
constexpr std::byte kGuard{0xff};

}  // namespace

Index HostHeap::capacity_for(Index bytes) const {
  const Index padded = bytes + 2 * kMargin;
  return size_class(padded, padded > kHugePage / 2 ? kHugePage : kMargin);
}

// Huge pages spare the TLB, and map evenly onto the sets of L2.
std::byte* HostHeap::allocate(Index capacity) {
  if (capacity < kHugePage) return static_cast<std::byte*>(std::aligned_alloc(kMargin, capacity));
  void* mapped =
      mmap(nullptr, capacity + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const Index skipped = -reinterpret_cast<std::uintptr_t>(mapped) % kHugePage;
  std::byte* start = static_cast<std::byte*>(mapped) + skipped;
  if (skipped > 0) munmap(mapped, skipped);
  munmap(start + capacity, kHugePage - skipped);
#if defined(MADV_HUGEPAGE)
  madvise(start, capacity, MADV_HUGEPAGE);
#endif
  return start;
}

void HostHeap::release(std::byte* start, Index capacity) noexcept {
  if (capacity < kHugePage) return std::free(start);
  munmap(start, capacity);
}

std::byte* HostHeap::lend(std::byte* start, Index bytes) {
  if (!guarded_) return start;
  std::fill_n(start, bytes + 2 * kMargin, kGuard);
  return start + kMargin;
}

bool HostHeap::guards_intact(const Allocation& memory) const {
  const auto intact = [](const std::byte* margin) {
    return std::count(margin, margin + kMargin, kGuard) == kMargin;
  };
  return !guarded_ || (intact(memory.data() - kMargin) && intact(memory.data() + memory.bytes()));
}

}  // namespace visionops
