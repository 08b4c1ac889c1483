// A device's memory. Fresh pages cost more than most kernels, so freed ones are kept for reuse.
#pragma once

#include <list>
#include <mutex>

#include "../call.h"

namespace visionops {

class Pool {
 public:
  struct Totals {
    Index cached, peak;
  };

  // With `guarded`, memory starts as NaN and lies between bytes that must keep their values.
  Pool(Index limit, bool guarded) : limit_(limit), guarded_(guarded) {}
  ~Pool() { trim(); }

  Totals totals() const;
  // Gives all cached memory back to the system.
  void trim();

 private:
  friend class Allocation;
  struct Chunk {
    std::byte* start;
    Index capacity;
  };
  // Chunks move between lists with their nodes, so that freeing never allocates.
  using Chunks = std::list<Chunk>;

  Chunks take(Index bytes);
  void give(Chunks& chunk, Index bytes);
  void evict_until(Index cached);

  const Index limit_;
  const bool guarded_;
  mutable std::mutex mutex_;
  Chunks free_;  // the most recently used first
  Index live_ = 0, cached_ = 0, peak_ = 0;
};

// Pooled memory with arbitrary contents, aligned and padded as kCacheLine promises. Throws OUT_OF_MEMORY.
class Allocation {
 public:
  Allocation(Pool& pool, Index bytes);
  Allocation(const Allocation&) = delete;
  ~Allocation() { pool_.give(chunk_, bytes_); }

  std::byte* data() const { return chunk_.front().start + (pool_.guarded_ ? kCacheLine : 0); }
  Index bytes() const { return bytes_; }
  bool guards_intact() const;

 private:
  Pool& pool_;
  Index bytes_;
  Pool::Chunks chunk_;
};

}  // namespace visionops
