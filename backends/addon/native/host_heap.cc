#include "host_heap.h"

#if defined(_WIN32)
#include <malloc.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <cstdlib>

#if defined(__GLIBC__)
#include <malloc.h>
#endif

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#endif

namespace visionops {
namespace {

constexpr Index kHugePage = 2 << 20;
// Chunks of this many pages are mapped one by one, and lose at most 3% to their last page. Smaller ones come
// from the C library, which packs them, and so spares the process's limited count of mappings.
constexpr Index kLeastMappedPages = 32;
// A purge walks all of the C library's free lists, so it waits until it has this much to gain.
constexpr Index kLeastPurged = 1 << 20;
constexpr std::byte kGuard{0xff};
// Under a limit on the address space this much is left free, since Node aborts when it cannot allocate.
constexpr Index kHeadroom = 128 << 20;

#if defined(_WIN32)
constexpr Index kPage = 4096;
#else
const Index kPage = sysconf(_SC_PAGESIZE);
#endif

bool is_small(Index capacity) { return capacity < kLeastMappedPages * kPage; }

#if defined(_WIN32)
void* obtain(Index capacity) { return _aligned_malloc(capacity, HostHeap::kMargin); }

void give_up(void* start, Index) { _aligned_free(start); }

bool has_room(Index) { return true; }
#else
// All of a chunk's pages in one call cost little more than half of what they do fault by fault.
#if defined(MAP_POPULATE)
constexpr int kPrefaulted = MAP_POPULATE;
#else
constexpr int kPrefaulted = 0;
#endif

void* map(Index bytes, int flags = 0) {
  void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return mapped == MAP_FAILED ? nullptr : mapped;
}

// Huge pages spare the TLB, and map evenly onto the sets of L2. The system gives them only to the whole ones
// within a mapping, so the rest of a chunk takes ordinary pages, and nothing is wasted.
void* obtain(Index capacity) {
  if (is_small(capacity)) return std::aligned_alloc(HostHeap::kMargin, capacity);
  if (capacity < kHugePage) return map(capacity, kPrefaulted);
  void* mapped = map(capacity + kHugePage);
  if (!mapped) return nullptr;
  const Index skipped = -reinterpret_cast<std::uintptr_t>(mapped) % kHugePage;
  std::byte* start = static_cast<std::byte*>(mapped) + skipped;
  if (skipped > 0) munmap(mapped, skipped);
  munmap(start + capacity, kHugePage - skipped);
  ask_for_huge_pages({start, static_cast<std::size_t>(capacity)});
  return start;
}

// The C library would keep the pages of a freed block, so those that lie wholly within it are dropped first.
void give_up(void* start, Index capacity) {
  if (!is_small(capacity)) return void(munmap(start, capacity));
  const Index skipped = -reinterpret_cast<std::uintptr_t>(start) % kPage;
  const Index pages = (capacity - skipped) / kPage;
  if (pages > 0) madvise(static_cast<std::byte*>(start) + skipped, pages * kPage, MADV_DONTNEED);
  std::free(start);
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

void ask_for_huge_pages([[maybe_unused]] std::span<std::byte> memory) {
#if defined(MADV_HUGEPAGE)
  const Index skipped = -reinterpret_cast<std::uintptr_t>(memory.data()) % kHugePage;
  const Index pages = (std::ssize(memory) - skipped) / kHugePage;
  if (pages > 0) madvise(memory.data() + skipped, pages * kHugePage, MADV_HUGEPAGE);
#endif
}

// The margins come after the rounding, since a tensor's size is so often a class's own.
Index HostHeap::capacity_for(Index bytes) const {
  const Index padded = size_class(bytes, kMargin) + 2 * kMargin;
  return is_small(padded) ? padded : (padded + kPage - 1) / kPage * kPage;
}

std::byte* HostHeap::allocate(Index capacity) {
  if (is_small(capacity) && capacity < credit_) {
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
  if (!is_small(capacity)) return;
  credit_ += capacity;
  unpurged_ += capacity;
}

// Pages that several small chunks shared are only free once all of them are, which the C library alone knows.
void HostHeap::purge() noexcept {
  if (unpurged_ < kLeastPurged) return;
  unpurged_ = 0;
#if defined(__GLIBC__)
  malloc_trim(0);
#endif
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
