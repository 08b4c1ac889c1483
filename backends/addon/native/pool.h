// A device's memory. Fresh pages cost more than most kernels, so freed ones are kept for reuse.
#pragma once

#include <atomic>
#include <chrono>
#include <list>
#include <mutex>

#include "call.h"

namespace visionops {

// Where a pool's chunks come from.
class Heap {
 public:
  // The size of the chunk that serves a request. Requests with one capacity share their chunks.
  virtual Index capacity_for(Index bytes) const = 0;
  // Null when there is no room.
  virtual std::byte* allocate(Index capacity) = 0;
  virtual void release(std::byte* start, Index capacity) noexcept = 0;
  // Where in a chunk its next user's bytes lie.
  virtual std::byte* lend(std::byte* start, Index /*bytes*/) { return start; }
  // That user is done.
  virtual void take_back(std::byte* /*start*/, Index /*capacity*/) noexcept {}

 protected:
  ~Heap() = default;

  // Eight sizes to each doubling, none of them less than `step` apart.
  static Index size_class(Index bytes, Index step);
};

class Pool {
 public:
  struct Totals {
    Index cached, peak;
  };

  Pool(Heap& heap, Index limit) : heap_(heap), limit_(limit) {}
  ~Pool() { trim(); }

  // Never waits, as a release can.
  Totals totals() const { return {cached_, peak_}; }
  // Gives all cached memory back to the heap.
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

  Heap& heap_;
  const Index limit_;
  std::mutex mutex_;
  Chunks free_;  // the most recently used first
  Index live_ = 0;
  std::chrono::steady_clock::time_point scarce_until_;
  std::atomic<Index> cached_ = 0, peak_ = 0;
};

// Pooled memory with arbitrary contents. Throws OUT_OF_MEMORY.
class Allocation {
 public:
  Allocation(Pool& pool, Index bytes)
      : pool_(pool),
        bytes_(bytes),
        chunk_(pool.take(bytes)),
        data_(pool.heap_.lend(chunk_.front().start, bytes)) {}
  Allocation(const Allocation&) = delete;
  ~Allocation() { pool_.give(chunk_, bytes_); }

  std::byte* data() const { return data_; }
  Index bytes() const { return bytes_; }

 private:
  Pool& pool_;
  Index bytes_;
  Pool::Chunks chunk_;
  std::byte* data_;
};

}  // namespace visionops
