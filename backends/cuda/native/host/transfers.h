// Copies to and from the card. They pass through a ring of pinned memory, so that the bus moves one piece
// while the CPU moves the next, and so that no more than the ring is ever pinned.
#pragma once

#include "gpu.h"

namespace visionops::cuda {

class Transfers {
 public:
  explicit Transfers(Gpu& gpu);
  ~Transfers() { close(); }

  // `from` may be reused as soon as this returns.
  void upload(const Allocation& from, const Allocation& to);
  // Waits for the stream.
  void download(const Allocation& from, const Allocation& to);

 private:
  // Pieces large enough to hide a copy's latency, and enough of them to overlap the host's copy with the
  // card's. Not tuned on a card.
  static constexpr Index kSlots = 4, kSlotBytes = 2 << 20;

  // Pieces are numbered through all transfers, and take the slots in turn.
  std::byte* slot(Index piece) const {
    return static_cast<std::byte*>(pinned_) + piece % kSlots * kSlotBytes;
  }
  void mark(Index piece) { gpu_.call(gpu_.driver.cuEventRecord, copied_[piece % kSlots], gpu_.stream()); }
  void await(Index piece) { gpu_.call(gpu_.driver.cuEventSynchronize, copied_[piece % kSlots]); }
  void close() noexcept;

  Gpu& gpu_;
  void* pinned_ = nullptr;
  std::array<CUevent, kSlots> copied_{};
  Index pieces_ = 0;
};

}  // namespace visionops::cuda
