// The driver's functions for cards, contexts, streams and events.
#include <thread>

#include "machine.h"

using namespace emulated;

namespace {

// The real driver comes apart in an exit handler, while other threads run on. Its pinned memory may go too.
void tear_down() {
  machine.is_torn_down = true;
  for (const CUctx_st& context : machine.contexts) context.pinned.forbid();
  std::this_thread::sleep_for(std::chrono::milliseconds(machine.settings.teardown_ms));
}

}  // namespace

CUresult cuGetErrorName(CUresult result, const char** name) {
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return give(name, "CUDA_ERROR_OUT_OF_MEMORY");
  if (result == CUDA_ERROR_ILLEGAL_ADDRESS) return give(name, "CUDA_ERROR_ILLEGAL_ADDRESS");
  return *name = nullptr, CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult, const char** meaning) {
  return give(meaning, "says the emulated driver");
}
CUresult cuDriverGetVersion(int* version) { return give(version, machine.settings.driver); }

CUresult cuInit(unsigned flags) {
  const std::lock_guard lock(machine.mutex);
  if (is_chosen_to_fail(__func__)) return machine.settings.failure;
  if (machine.settings.cards == 0) return CUDA_ERROR_NO_DEVICE;
  if (!machine.is_initialised) std::atexit(tear_down);
  return flags ? invalid(__func__) : give(&machine.is_initialised, true);
}

CUresult cuDeviceGetCount(int* count) {
  return initialised(__func__, [&] { return give(count, machine.settings.cards); });
}

CUresult cuDeviceGet(CUdevice* card, int ordinal) {
  return on_card(__func__, ordinal, [&](CUctx_st&) { return give(card, ordinal); });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice card) {
  return on_card(__func__, card, [&](CUctx_st&) {
    std::snprintf(name, length, "emulated card %d (a CPU, and no GPU)", card);
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice card) {
  return on_card(__func__, card, [&](CUctx_st&) {
    const Settings& settings = machine.settings;
    if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(value, settings.capability / 10);
    if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return give(value, settings.capability % 10);
    if (which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) return give(value, settings.processors);
    if (which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)
      return give(value, settings.shared_bytes());
    if (which == CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK)
      return give(value, settings.reserved_shared_bytes());
    if (which == CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) return give(value, settings.has_pools);
    return invalid("that attribute is not emulated");
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* retained, CUdevice card) {
  return on_card(__func__, card,
                 [&](CUctx_st& context) { return ++context.references, give(retained, &context); });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice card) {
  return on_card(__func__, card, [&](CUctx_st& context) {
    if (context.references == 0) return complain(CUDA_ERROR_INVALID_CONTEXT, "a context was released twice");
    if (--context.references > 0) return CUDA_SUCCESS;
    context.sticky = CUDA_SUCCESS;
    return context.is_empty() ? CUDA_SUCCESS : complain(CUDA_SUCCESS, "something leaked");
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return initialised(
      __func__, [&] { return give(current.empty() ? &current.emplace_back() : &current.back(), context); });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return initialised(__func__, [&] { return give(&current.emplace_back(), context); });
}

CUresult cuCtxPopCurrent(CUcontext* popped) {
  return in_any_context(__func__, [&](CUctx_st& context) {
    current.pop_back();
    return give(popped, &context);
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  return in_context(__func__,
                    [&](CUctx_st& context) { return give(stream, &context.streams.emplace_back()); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return in_stream(__func__, stream, [&](CUctx_st& context) {
    trace(R"({"wait":"spinning"})");
    return context.run_until(stream, stream->end());
  });
}

// What it holds is still done.
CUresult cuStreamDestroy(CUstream stream) {
  return in_any_context(__func__, [&](CUctx_st& context) {
    if (holds(context.streams, stream)) context.run_until(stream, stream->end());
    return destroy(context.streams, stream);
  });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return in_context(__func__, [&](CUctx_st& context) {
    const bool is_blocking = flags & CU_EVENT_BLOCKING_SYNC;
    return give(event, &context.events.emplace_back(CUevent_st{nullptr, 0, is_blocking}));
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return in_stream(__func__, stream, [&](CUctx_st&) {
    return give(event, {stream, stream->end(), event->is_blocking});
  });
}

// The card gets there between one query and the next.
CUresult cuEventQuery(CUevent event) {
  return in_context(__func__, [&](CUctx_st& context) {
    if (!event->stream || event->stream->done >= event->position) return CUDA_SUCCESS;
    context.run_until(event->stream, event->position);
    return CUDA_ERROR_NOT_READY;
  });
}

CUresult cuEventSynchronize(CUevent event) {
  return in_context(__func__, [&](CUctx_st& context) {
    if (!event->stream || event->stream->done >= event->position) return CUDA_SUCCESS;
    trace(event->is_blocking ? R"({"wait":"blocking"})" : R"({"wait":"spinning"})");
    return context.run_until(event->stream, event->position);
  });
}

CUresult cuEventDestroy(CUevent event) {
  return in_any_context(__func__, [&](CUctx_st& context) { return destroy(context.events, event); });
}
