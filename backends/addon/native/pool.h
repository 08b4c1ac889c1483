// A device's memory, as a caching allocator: fresh pages cost more than most kernels, so freed chunks wait
// in bins by size class, until they are reused or grow old. Every total is of capacity, not of bytes asked
// for.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <list>
#include <mutex>
#include <unordered_map>

#include "dtype.h"

namespace visionops {

// Where a pool's chunks come from.
class Heap {
 public:
  // The most memory that the chunk for a request can occupy. Requests with one capacity share their chunks.
  virtual Index capacity_for(Index bytes) const = 0;
  // Null when there is no room.
  virtual std::byte* allocate(Index capacity) = 0;
  virtual void release(std::byte* start, Index capacity) noexcept = 0;
  // Follows a run of releases, for a heap that does not hand each one to the system.
  virtual void purge() noexcept {}
  // Where in a chunk its next user's bytes lie.
  virtual std::byte* lend(std::byte* start, Index /*bytes*/) { return start; }
  // That user is done.
  virtual void take_back(std::byte* /*start*/, Index /*capacity*/) noexcept {}

 protected:
  ~Heap() = default;

  // Rounds up by less than an eighth, or than `least_step`, which is a power of two.
  static Index size_class(Index bytes, Index least_step);
};

class Pool {
 public:
  struct Totals {
    Index cached, peak;
  };

  static constexpr std::chrono::seconds kSweepInterval{1};

  Pool(Heap& heap, Index limit) : heap_(heap), limit_(limit) {}
  ~Pool() { trim(); }

  // Never waits, as a release can.
  Totals totals() const { return {cached_, peak_}; }
  // Gives all cached memory back to the heap.
  void trim();
  // Gives back the chunks that have lain unused for some sweeps. Age is counted in sweeps and not by the
  // clock, so that a loop of very long steps keeps its memory.
  void sweep();

 private:
  friend class Allocation;
  struct Chunk {
    std::byte* start;
    Index capacity;
    // The pool's counts of frees and of sweeps, when this chunk was last freed.
    Index frees = 0, sweeps = 0;
  };
  // Chunks move between lists with their nodes, so that freeing never allocates.
  using Chunks = std::list<Chunk>;

  Chunks take(Index bytes);
  void give(Chunks& chunk);
  std::byte* allocate(Index capacity);
  void evict_last(Chunks& bin);
  void evict_until(Index cached);

  Heap& heap_;
  const Index limit_;
  std::mutex mutex_;
  std::unordered_map<Index, Chunks> bins_;  // by capacity; in each, the most recently freed first
  Index live_ = 0, frees_ = 0, sweeps_ = 0;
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
  ~Allocation() { pool_.give(chunk_); }

  std::byte* data() const { return data_; }
  Index bytes() const { return bytes_; }

 private:
  Pool& pool_;
  Index bytes_;
  Pool::Chunks chunk_;
  std::byte* data_;
};

}  // namespace visionops
