#include "memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "fault.h"

namespace visionops {
namespace {

constexpr Index kHugePage = 2 << 20;
// The cache may hold this much, or as much as was ever in use at once.
constexpr Index kCacheAllowance = 64 << 20;
// Keeps the search for a chunk short.
constexpr std::size_t kMostCachedChunks = 256;
constexpr std::byte kGuard{0xff};

// Eight sizes to each doubling, so that similar requests share chunks.
Index capacity_for(Index bytes) {
  const Index padded = bytes + 2 * kCacheLine;
  Index step = std::max<Index>(std::bit_floor<std::uint64_t>(padded) / 8, kCacheLine);
  if (padded > kHugePage / 2) step = std::max(step, kHugePage);
  return (padded + step - 1) / step * step;
}

// Huge pages spare the TLB, and map evenly onto the sets of L2.
std::byte* system_allocate(Index capacity) {
  if (capacity < kHugePage) return static_cast<std::byte*>(std::aligned_alloc(kCacheLine, capacity));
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

void system_free(std::byte* start, Index capacity) {
  if (capacity < kHugePage) return std::free(start);
  munmap(start, capacity);
}

}  // namespace

Pool::Totals Pool::totals() const {
  const std::lock_guard lock(mutex_);
  return {cached_, peak_};
}

void Pool::trim() {
  const std::lock_guard lock(mutex_);
  evict_until(0);
}

void Pool::evict_until(Index cached) {
  while (!free_.empty() && (cached_ > cached || free_.size() > kMostCachedChunks)) {
    system_free(free_.back().start, free_.back().capacity);
    cached_ -= free_.back().capacity;
    free_.pop_back();
  }
}

Pool::Chunks Pool::take(Index bytes) {
  const std::lock_guard lock(mutex_);
  const auto refusal = [&](const std::string& reason) {
    return Fault("OUT_OF_MEMORY", "could not allocate " + std::to_string(bytes) + " bytes beside the " +
                                      std::to_string(live_) + " in use: " + reason);
  };
  // The system would grant it, and end the process once the pages were touched.
  if (bytes < 0 || bytes > limit_ - live_) throw refusal("the process may use " + std::to_string(limit_));

  const Index capacity = capacity_for(bytes);
  Chunks chunk;
  const auto cached = std::ranges::find(free_, capacity, &Chunk::capacity);
  if (cached != free_.end()) {
    chunk.splice(chunk.begin(), free_, cached);
    cached_ -= capacity;
  } else {
    evict_until(std::min(std::max(kCacheAllowance, peak_), (limit_ - live_ - bytes) / 2));
    std::byte*& start = chunk.emplace_back(Chunk{nullptr, capacity}).start;
    if (!(start = system_allocate(capacity))) evict_until(0), start = system_allocate(capacity);
    if (!start) throw refusal("the system refused");
  }
  peak_ = std::max(peak_, live_ += bytes);
  return chunk;
}

void Pool::give(Chunks& chunk, Index bytes) {
  const std::lock_guard lock(mutex_);
  live_ -= bytes;
  cached_ += chunk.front().capacity;
  free_.splice(free_.begin(), chunk);
  evict_until(cached_);
}

Allocation::Allocation(Pool& pool, Index bytes) : pool_(pool), bytes_(bytes), chunk_(pool.take(bytes)) {
  if (pool.guarded_) std::fill_n(chunk_.front().start, bytes + 2 * kCacheLine, kGuard);
}

bool Allocation::guards_intact() const {
  const auto intact = [](const std::byte* line) {
    return std::count(line, line + kCacheLine, kGuard) == kCacheLine;
  };
  return !pool_.guarded_ || (intact(data() - kCacheLine) && intact(data() + bytes_));
}

}  // namespace visionops
