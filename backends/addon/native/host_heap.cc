#include "host_heap.h"

#if defined(_WIN32)
#include <malloc.h>
#else
#include <sys/mman.h>
#endif

#include <algorithm>
#include <cstdlib>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#endif

namespace visionops {
namespace {

constexpr Index kHugePage = 2 << 20;
// Chunks of this size bypass the C library, which might never give them back to the system.
constexpr Index kLeastMapped = 128 << 10;
constexpr std::byte kGuard{0xff};
// Under a limit on the address space this much is left free, since Node aborts when it cannot allocate.
constexpr Index kHeadroom = 128 << 20;

#if defined(_WIN32)
void* obtain(Index capacity) { return _aligned_malloc(capacity, HostHeap::kMargin); }

void give_up(void* start, Index) { _aligned_free(start); }

bool has_room(Index) { return true; }
#else
void* map(Index bytes) {
  void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return mapped == MAP_FAILED ? nullptr : mapped;
}

// Huge pages spare the TLB, and map evenly onto the sets of L2.
void* obtain(Index capacity) {
  if (capacity < kLeastMapped) return std::aligned_alloc(HostHeap::kMargin, capacity);
  if (capacity < kHugePage) return map(capacity);
  void* mapped = map(capacity + kHugePage);
  if (!mapped) return nullptr;
  const Index skipped = -reinterpret_cast<std::uintptr_t>(mapped) % kHugePage;
  std::byte* start = static_cast<std::byte*>(mapped) + skipped;
  if (skipped > 0) munmap(mapped, skipped);
  munmap(start + capacity, kHugePage - skipped);
#if defined(MADV_HUGEPAGE)
  madvise(start, capacity, MADV_HUGEPAGE);
#endif
  return start;
}

void give_up(void* start, Index capacity) {
  if (capacity < kLeastMapped) return std::free(start);
  munmap(start, capacity);
}

bool has_room(Index bytes) {
  void* mapped = map(bytes);
  return mapped && munmap(mapped, bytes) == 0;
}
#endif

[[gnu::no_sanitize_address]] bool is_intact(const std::byte* margin) {
  for (Index i = 0; i < HostHeap::kMargin; ++i) {
    if (margin[i] != kGuard) return false;
  }
  return true;
}

}  // namespace

Index HostHeap::capacity_for(Index bytes) const {
  const Index padded = bytes + 2 * kMargin;
  return size_class(padded, padded > kHugePage / 2 ? kHugePage : kMargin);
}

std::byte* HostHeap::allocate(Index capacity) {
  if (capacity < std::min(credit_, kLeastMapped)) {
    credit_ -= capacity;
  } else {
    if (!has_room(capacity + kHeadroom)) return nullptr;
    credit_ = kHugePage;
  }
  void* start = obtain(capacity);
  if (start) ASAN_POISON_MEMORY_REGION(start, capacity);
  return static_cast<std::byte*>(start);
}

void HostHeap::release(std::byte* start, Index capacity) noexcept {
  ASAN_UNPOISON_MEMORY_REGION(start, capacity);
  give_up(start, capacity);
  if (capacity < kLeastMapped) credit_ += capacity;
}

std::byte* HostHeap::lend(std::byte* start, Index bytes) {
  const Index front = guarded_ ? kMargin : 0, length = front + bytes + kMargin;
  ASAN_UNPOISON_MEMORY_REGION(start, length);
  if (guarded_) std::fill_n(start, length, kGuard);
  ASAN_POISON_MEMORY_REGION(start, front);
  return start + front;
}

void HostHeap::take_back(std::byte* start, Index capacity) noexcept {
  ASAN_POISON_MEMORY_REGION(start, capacity);
}

bool HostHeap::guards_intact(const Allocation& memory) const {
  return !guarded_ || (is_intact(memory.data() - kMargin) && is_intact(memory.data() + memory.bytes()));
}

}  // namespace visionops
