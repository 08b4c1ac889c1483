#include "allocator.h"

namespace visionops::cuda {

Allocator::Allocator(Gpu& gpu) : gpu_(gpu) {
  if (!gpu.card().has_memory_pools) return;
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = gpu.device();
  try {
    gpu.call(gpu.driver.cuMemPoolCreate, &pool_, &properties);
    gpu.call(gpu.driver.cuEventCreate, &released_, kBlockingEvent);
  } catch (...) {
    close();
    throw;
  }
}

void Allocator::close() noexcept {
  gpu_.when_idle([&] {
    if (released_) gpu_.driver.cuEventDestroy.call(released_);
    if (pool_) gpu_.driver.cuMemPoolDestroy.call(pool_);
  });
}

std::byte* Allocator::allocate(Index bytes) {
  std::byte* memory = try_to_allocate(bytes);
  if (memory || !needs_trim_) return memory;
  // The room may be behind work that is still running.
  gpu_.synchronize();
  trim();
  return try_to_allocate(bytes);
}

std::byte* Allocator::try_to_allocate(Index bytes) try {
  CUdeviceptr memory;
  if (pool_) {
    gpu_.call(gpu_.driver.cuMemAllocFromPoolAsync, &memory, bytes, pool_, gpu_.stream());
  } else {
    gpu_.call(gpu_.driver.cuMemAlloc, &memory, bytes);
  }
  return reinterpret_cast<std::byte*>(memory);
} catch (const Fault&) {
  if (gpu_.is_lost()) throw;
  return nullptr;
}

void Allocator::release(std::byte* memory) noexcept {
  const Driver& driver = gpu_.driver;
  if (!pool_) return gpu_.when_idle([&] { driver.cuMemFree.call(address_of(memory)); });
  gpu_.in_context([&] {
    driver.cuMemFreeAsync.call(address_of(memory), gpu_.stream());
    driver.cuEventRecord.call(released_, gpu_.stream());
  });
  needs_trim_ = true;
}

void Allocator::trim() noexcept {
  if (!needs_trim_) return;
  const Driver& driver = gpu_.driver;
  gpu_.in_context([&] {
    if (driver.cuEventQuery.call(released_) != CUDA_SUCCESS) return;
    // This returns at once, but a pool keeps what the host has not been seen to wait for.
    driver.cuEventSynchronize.call(released_);
    driver.cuMemPoolTrimTo.call(pool_, 0);
    needs_trim_ = false;
  });
}

}  // namespace visionops::cuda
