#include "transfers.h"

#include <cstring>

namespace visionops::cuda {
namespace {

// The ring is the driver's memory, so it is no more to be touched during `exit()` than the driver is.
void copy_on_host(std::byte* to, const std::byte* from, Index bytes) {
  const GatePass pass;
  if (!pass) throw Fault("DEVICE_LOST", "the process is exiting");
  std::memcpy(to, from, bytes);
}

}  // namespace

Transfers::Transfers(Gpu& gpu) : gpu_(gpu) {
  try {
    gpu.call(gpu.driver.cuMemHostAlloc, &pinned_, kSlots * kSlotBytes, 0);
    for (CUevent& event : copied_) gpu.call(gpu.driver.cuEventCreate, &event, kBlockingEvent);
  } catch (...) {
    close();
    throw;
  }
}

void Transfers::close() noexcept {
  gpu_.when_idle([&] {
    for (const CUevent event : copied_) {
      if (event) gpu_.driver.cuEventDestroy.call(event);
    }
    if (pinned_) gpu_.driver.cuMemFreeHost.call(pinned_);
  });
}

void Transfers::upload(const Allocation& from, const Allocation& to) {
  for (Index done = 0; done < to.bytes(); done += kSlotBytes, ++pieces_) {
    const Index bytes = std::min(kSlotBytes, to.bytes() - done);
    await(pieces_);
    copy_on_host(slot(pieces_), from.data() + done, bytes);
    gpu_.call(gpu_.driver.cuMemcpyHtoDAsync, address_of(to.data() + done), slot(pieces_), bytes,
              gpu_.stream());
    mark(pieces_);
  }
}

// The stream's order keeps these copies behind the uploads that used the slots before.
void Transfers::download(const Allocation& from, const Allocation& to) {
  const Index pieces = ceil_div(to.bytes(), kSlotBytes);
  const auto bytes_of = [&](Index piece) { return std::min(kSlotBytes, to.bytes() - piece * kSlotBytes); };
  for (Index asked = 0, taken = 0; taken < pieces; ++taken) {
    for (; asked < std::min(pieces, taken + kSlots); ++asked) {
      gpu_.call(gpu_.driver.cuMemcpyDtoHAsync, slot(asked), address_of(from.data() + asked * kSlotBytes),
                bytes_of(asked), gpu_.stream());
      mark(asked);
    }
    await(taken);
    copy_on_host(to.data() + taken * kSlotBytes, slot(taken), bytes_of(taken));
  }
}

}  // namespace visionops::cuda
