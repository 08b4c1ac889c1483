// The driver's functions for memory.
#include "machine.h"

namespace emulated {
namespace {

using Side = Space CUctx_st::*;

CUresult copy(const char* function, Side to_side, CUdeviceptr to, Side from_side, CUdeviceptr from,
              std::size_t bytes, CUstream stream) {
  return in_stream(function, stream, [&](CUctx_st& context) {
    return enqueue(context, stream, {[=, &target = context.*to_side, &source = context.*from_side] {
                     if (!target.find(to, bytes) || !source.find(from, bytes))
                       return invalid("a copy left its memory, or that is not pinned");
                     std::memcpy(target.on_host(to), source.on_host(from), bytes);
                     return CUDA_SUCCESS;
                   }});
  });
}

CUresult allocate(CUctx_st& context, CUdeviceptr* address, std::size_t bytes) {
  if (bytes == 0) return invalid("an allocation is empty");
  std::size_t used = context.memory.used();
  for (const CUmemPoolHandle_st& pool : context.pools) used += pool.kept;
  if (bytes > machine.settings.memory - used) return CUDA_ERROR_OUT_OF_MEMORY;
  return give(address, context.memory.allocate(bytes));
}

}  // namespace
}  // namespace emulated

using namespace emulated;

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return in_context(__func__, [&](CUctx_st& context) {
    if (!machine.settings.has_pools) return complain(CUDA_ERROR_NOT_SUPPORTED, "the card has no pools");
    if (properties->allocType != CU_MEM_ALLOCATION_TYPE_PINNED ||
        properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE ||
        properties->location.id != &context - machine.contexts.data())
      return invalid("the pool is not of this card's memory");
    return give(pool, &context.pools.emplace_back());
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes) {
  return in_any_context(__func__, [&](CUctx_st& context) {
    if (!holds(context.pools, pool)) return invalid("the pool is unknown");
    return give(&pool->kept, std::min(pool->kept, bytes));
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return in_any_context(__func__, [&](CUctx_st& context) { return destroy(context.pools, pool); });
}

// A real pool may reuse what it keeps, but does not promise to.
CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool pool, CUstream stream) {
  return in_stream(__func__, stream, [&](CUctx_st& context) {
    if (!holds(context.pools, pool)) return invalid("the pool is unknown");
    const CUresult result = allocate(context, address, bytes);
    if (!result) context.owners[*address] = pool;
    return result;
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return in_any_context(__func__, [&](CUctx_st& context) {
    const auto owner = context.owners.extract(address);
    if (!owner || !holds(context.streams, stream)) return invalid("unknown memory was freed");
    const auto release = [&context, address, pool = owner.mapped()] {
      if (holds(context.pools, pool)) pool->kept += context.memory.find(address, 0)->bytes().size();
      context.memory.release(address);
      return CUDA_SUCCESS;
    };
    return enqueue(context, stream, {release, true});
  });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return in_context(__func__, [&](CUctx_st& context) { return allocate(context, address, bytes); });
}

CUresult cuMemFree(CUdeviceptr address) {
  return in_any_context(__func__, [&](CUctx_st& context) {
    if (context.owners.contains(address)) return invalid("stream-ordered memory was freed at once");
    return context.memory.release(address) ? CUDA_SUCCESS : invalid("unknown memory was freed");
  });
}

CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned) {
  return in_context(__func__, [&](CUctx_st& context) {
    return give(address, context.pinned.on_host(context.pinned.allocate(bytes)));
  });
}

CUresult cuMemFreeHost(void* address) {
  return in_any_context(__func__, [&](CUctx_st& context) {
    return context.pinned.release(reinterpret_cast<CUdeviceptr>(address))
               ? CUDA_SUCCESS
               : invalid("unknown memory was freed");
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  return in_stream(__func__, stream, [&](CUctx_st& context) {
    return enqueue(context, stream, {[=, &memory = context.memory] {
                     if (!memory.find(to, bytes)) return invalid("a fill left its memory");
                     std::memset(memory.on_host(to), value, bytes);
                     return CUDA_SUCCESS;
                   }});
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy(__func__, &CUctx_st::memory, to, &CUctx_st::pinned, reinterpret_cast<CUdeviceptr>(from), bytes,
              stream);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy(__func__, &CUctx_st::pinned, reinterpret_cast<CUdeviceptr>(to), &CUctx_st::memory, from, bytes,
              stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy(__func__, &CUctx_st::memory, to, &CUctx_st::memory, from, bytes, stream);
}
