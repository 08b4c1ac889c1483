// The process's own memory. To AddressSanitizer, only an allocation's bytes and the margin past them exist.
#pragma once

#include <span>

#include "pool.h"

namespace visionops {

// For memory that is about to be written whole. If it is fresh, its page faults would take longer than the
// writing.
void ask_for_huge_pages(std::span<std::byte> memory);

class HostHeap final : public Heap {
 public:
  // An allocation is aligned to this, and has as much room again past its end.
  static constexpr Index kMargin = 64;

  // With `guarded`, memory starts as NaN and lies between bytes that must keep their values.
  explicit HostHeap(bool guarded = false) : guarded_(guarded) {}

  bool guards_intact(const Allocation& memory) const;

 private:
  Index capacity_for(Index bytes) const override;
  std::byte* allocate(Index capacity) override;
  void release(std::byte* start, Index capacity) noexcept override;
  void purge() noexcept override;
  std::byte* lend(std::byte* start, Index bytes) override;
  void take_back(std::byte* start, Index capacity) noexcept override;

  const bool guarded_;
  // What small chunks may take before the headroom is checked again. The C library keeps the addresses of
  // released ones.
  Index credit_ = 0;
  // The small chunks released since the last purge.
  Index unpurged_ = 0;
};

}  // namespace visionops
