#include "pool.h"

#include <algorithm>
#include <bit>

#include "fault.h"

namespace visionops {
namespace {

// The cache may hold this much, or as much as was ever in use at once.
constexpr Index kCacheAllowance = 64 << 20;
// For this long after a refusal it holds only the allowance, so that the rest of the process has room too.
constexpr std::chrono::seconds kScarceTime{10};
// Keeps the search for a chunk short.
constexpr std::size_t kMostCachedChunks = 256;

}  // namespace

Index Heap::size_class(Index bytes, Index step) {
  step = std::max<Index>(std::bit_floor<std::uint64_t>(bytes) / 8, step);
  return (bytes + step - 1) / step * step;
}

void Pool::trim() {
  const std::lock_guard lock(mutex_);
  evict_until(0);
}

void Pool::evict_until(Index cached) {
  while (!free_.empty() && (cached_ > cached || free_.size() > kMostCachedChunks)) {
    heap_.release(free_.back().start, free_.back().capacity);
    cached_ -= free_.back().capacity;
    free_.pop_back();
  }
}

Pool::Chunks Pool::take(Index bytes) {
  const std::lock_guard lock(mutex_);
  const auto refusal = [&](const std::string& reason) {
    scarce_until_ = std::chrono::steady_clock::now() + kScarceTime;
    return Fault("OUT_OF_MEMORY", "could not allocate " + std::to_string(bytes) + " bytes beside the " +
                                      std::to_string(live_) + " in use: " + reason);
  };
  // The system would grant it, and end the process once the pages were touched.
  if (bytes < 0 || bytes > limit_ - live_) throw refusal("the process may use " + std::to_string(limit_));

  const Index capacity = heap_.capacity_for(bytes);
  Chunks chunk;
  const auto cached = std::ranges::find(free_, capacity, &Chunk::capacity);
  if (cached != free_.end()) {
    chunk.splice(chunk.begin(), free_, cached);
    cached_ -= capacity;
  } else {
    evict_until(std::min(std::max<Index>(kCacheAllowance, peak_), (limit_ - live_ - bytes) / 2));
    std::byte*& start = chunk.emplace_back(Chunk{nullptr, capacity}).start;
    if (!(start = heap_.allocate(capacity))) evict_until(0), start = heap_.allocate(capacity);
    if (!start) throw refusal("no more is free");
  }
  peak_ = std::max<Index>(peak_, live_ += bytes);
  return chunk;
}

void Pool::give(Chunks& chunk, Index bytes) {
  heap_.take_back(chunk.front().start, chunk.front().capacity);
  const std::lock_guard lock(mutex_);
  live_ -= bytes;
  cached_ += chunk.front().capacity;
  free_.splice(free_.begin(), chunk);
  const bool too_much = cached_ > kCacheAllowance && std::chrono::steady_clock::now() < scarce_until_;
  evict_until(too_much ? kCacheAllowance : cached_.load());
}

}  // namespace visionops
