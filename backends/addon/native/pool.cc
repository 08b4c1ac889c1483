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
// Long enough for the pauses of a loop, and short enough that a burst's memory is soon back.
constexpr Index kSweepsToExpire = 5;
// An eighth of a tensor of gigabytes could decide whether it fits.
constexpr Index kLongestStep = 16 << 20;

}  // namespace

Index Heap::size_class(Index bytes, Index least_step) {
  const Index step = std::clamp<Index>(std::bit_floor<std::uint64_t>(bytes) / 8, least_step, kLongestStep);
  return (bytes + step - 1) / step * step;
}

void Pool::trim() {
  const std::lock_guard lock(mutex_);
  for (auto& [capacity, bin] : bins_) {
    while (!bin.empty()) evict_last(bin);
  }
  heap_.purge();
}

void Pool::sweep() {
  const std::lock_guard lock(mutex_);
  ++sweeps_;
  for (auto& [capacity, bin] : bins_) {
    while (!bin.empty() && sweeps_ - bin.back().sweeps >= kSweepsToExpire) evict_last(bin);
  }
  heap_.purge();
}

void Pool::evict_last(Chunks& bin) {
  heap_.release(bin.back().start, bin.back().capacity);
  cached_ -= bin.back().capacity;
  bin.pop_back();
}

// The least recently used go first.
void Pool::evict_until(Index cached) {
  if (cached_ <= cached) return;
  const auto last_use = [&](const auto& entry) {
    const Chunks& bin = entry.second;
    return bin.empty() ? frees_ : bin.back().frees;
  };
  while (cached_ > cached) evict_last(std::ranges::min_element(bins_, {}, last_use)->second);
  heap_.purge();
}

std::byte* Pool::allocate(Index capacity) {
  const Index room = limit_ - live_ - capacity;
  evict_until(std::min(std::max<Index>(kCacheAllowance, peak_), room / 2));
  if (std::byte* start = heap_.allocate(capacity)) return start;
  evict_until(0);
  return heap_.allocate(capacity);
}

Pool::Chunks Pool::take(Index bytes) {
  const std::lock_guard lock(mutex_);
  const auto refusal = [&](const std::string& reason) {
    scarce_until_ = std::chrono::steady_clock::now() + kScarceTime;
    return Fault("OUT_OF_MEMORY", "could not allocate " + std::to_string(bytes) + " bytes beside the " +
                                      std::to_string(live_) + " in use: " + reason);
  };
  // The system would grant it, and end the process once the pages were touched.
  const Index capacity = bytes >= 0 && bytes <= limit_ ? heap_.capacity_for(bytes) : limit_ + 1;
  if (capacity > limit_ - live_) throw refusal("the process may use " + std::to_string(limit_));

  Chunks chunk;
  Chunks& bin = bins_[capacity];
  if (bin.empty()) {
    // The node comes first, since the memory would leak if making it threw.
    Chunk& fresh = chunk.emplace_back(Chunk{nullptr, capacity});
    fresh.start = allocate(capacity);
    if (!fresh.start) throw refusal("no more is free");
  } else {
    chunk.splice(chunk.begin(), bin, bin.begin());
    cached_ -= capacity;
  }
  live_ += capacity;
  if (live_ > peak_) peak_ = live_;
  return chunk;
}

void Pool::give(Chunks& chunk) {
  Chunk& freed = chunk.front();
  heap_.take_back(freed.start, freed.capacity);
  const std::lock_guard lock(mutex_);
  freed.frees = frees_++;
  freed.sweeps = sweeps_;
  live_ -= freed.capacity;
  cached_ += freed.capacity;
  Chunks& bin = bins_.at(freed.capacity);
  bin.splice(bin.begin(), chunk);
  if (cached_ > kCacheAllowance && std::chrono::steady_clock::now() < scarce_until_)
    evict_until(kCacheAllowance);
}

}  // namespace visionops
