// The driver's functions that the backend uses, under their versioned names only.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <fstream>
#include <mutex>
#include <utility>
#include <vector>

#include "context.h"
#include "settings.h"

namespace emulated {
namespace {

// Never destroyed, since a process may exit while another thread is in a call.
struct Machine {
  std::mutex mutex;
  Settings settings;
  bool is_initialised = false;
  std::vector<CUctx_st> contexts = std::vector<CUctx_st>(settings.cards);
}& machine = *new Machine;

thread_local std::vector<CUcontext> current;

CUresult invalid(const char* cause) { return complain(CUDA_ERROR_INVALID_VALUE, cause); }

bool is_chosen_to_fail(const char* function) {
  const std::string& name = machine.settings.failing;
  return (name == function || name + "_v2" == function) && machine.settings.successes-- == 0;
}

// Each of these runs a function's body if its preconditions hold.

template <typename Body>
CUresult initialised(const char* function, const Body& body) {
  const std::lock_guard lock(machine.mutex);
  if (!machine.is_initialised) return complain(CUDA_ERROR_NOT_INITIALIZED, function);
  return is_chosen_to_fail(function) ? machine.settings.failure : body();
}

template <typename Body>
CUresult on_card(const char* function, CUdevice card, const Body& body) {
  return initialised(function, [&] {
    return card >= 0 && card < machine.settings.cards ? body(machine.contexts[card])
                                                      : CUDA_ERROR_INVALID_DEVICE;
  });
}

// For giving things back, which an invalid context still allows here so that leaks can be told.
template <typename Body>
CUresult in_any_context(const char* function, const Body& body) {
  return initialised(function, [&] {
    if (current.empty() || !current.back()->references) return complain(CUDA_ERROR_INVALID_CONTEXT, function);
    return body(*current.back());
  });
}

template <typename Body>
CUresult in_context(const char* function, const Body& body) {
  return in_any_context(function,
                        [&](CUctx_st& context) { return context.sticky ? context.sticky : body(context); });
}

template <typename Body>
CUresult in_stream(const char* function, CUstream stream, const Body& body) {
  return in_context(function, [&](CUctx_st& context) {
    return holds(context.streams, stream) ? body(context) : complain(CUDA_ERROR_INVALID_HANDLE, function);
  });
}

CUresult enqueue(CUctx_st& context, CUstream stream, std::function<CUresult()> work) {
  constexpr std::size_t kLongestQueue = 1024;
  stream->waiting.push_back(std::move(work));
  if (stream->waiting.size() > kLongestQueue) context.run_until(stream, stream->done + 1);
  return CUDA_SUCCESS;
}

using Side = Space CUctx_st::*;

CUresult copy(const char* function, Side to_side, CUdeviceptr to, Side from_side, CUdeviceptr from,
              std::size_t bytes, CUstream stream) {
  return in_stream(function, stream, [&](CUctx_st& context) {
    return enqueue(context, stream, [=, &target = context.*to_side, &source = context.*from_side] {
      if (!target.find(to, bytes) || !source.find(from, bytes))
        return invalid("a copy left its memory, or that is not pinned");
      std::memcpy(target.on_host(to), source.on_host(from), bytes);
      return CUDA_SUCCESS;
    });
  });
}

// Any word of the arguments that is the address of live memory becomes one that the CPU can use.
CUresult run(CUctx_st& context, CUfunc_st& function, std::vector<CUdeviceptr> words, const Launch& launch) {
  std::vector<const Block*> used;
  for (CUdeviceptr& word : words) {
    if (const Block* block = context.memory.find(word, 0)) {
      used.push_back(block);
      word = reinterpret_cast<CUdeviceptr>(context.memory.on_host(word));
    }
  }
  if (!std::exchange(function.has_run, true) && !machine.settings.log.empty()) {
    std::ofstream(machine.settings.log, std::ios::app) << function.name + "\n";
  }
  if (const CUresult result = run_grid(function.kernel, words.data(), launch))
    return complain(result, function.name.c_str());
  if (std::ranges::all_of(used, &Block::is_intact)) return CUDA_SUCCESS;
  return complain(CUDA_ERROR_ILLEGAL_ADDRESS, (function.name + " wrote outside its memory").c_str());
}

template <typename Value>
CUresult give(Value* to, std::type_identity_t<Value> value) {
  return *to = value, CUDA_SUCCESS;
}

}  // namespace
}  // namespace emulated

using namespace emulated;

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

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return in_context(__func__, [&](CUctx_st& context) {
    constexpr unsigned kFatbinMagic = 0xba55ed50;
    if (*static_cast<const unsigned*>(image) != kFatbinMagic) return CUDA_ERROR_INVALID_IMAGE;
    return give(module, &context.modules.emplace_back());
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return in_any_context(__func__, [&](CUctx_st& context) { return destroy(context.modules, module); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return in_context(__func__, [&](CUctx_st& context) {
    if (!holds(context.modules, module) || !kernels().contains(name)) return CUDA_ERROR_NOT_FOUND;
    module->functions.push_back({name, kernels()[name]});
    return give(function, &module->functions.back());
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int bytes) {
  return in_context(__func__, [&](CUctx_st&) {
    if (which != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
      return invalid("that attribute is not emulated");
    if (bytes > machine.settings.most_shared_bytes()) return invalid("the card has less shared memory");
    return give(&function->most_shared_bytes, bytes);
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                        unsigned threads, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  return in_stream(__func__, stream, [&](CUctx_st& context) {
    const Kernel& kernel = function->kernel;
    if (grid_y != 1 || grid_z != 1 || block_y != 1 || block_z != 1 || extra)
      return invalid("only one dimension is emulated");
    if (blocks == 0 || blocks > INT32_MAX) return invalid("the grid is empty or too large");
    if (threads == 0 || threads > std::min(kernel.most_threads, 1024u))
      return invalid("the block is empty or too large");
    if (shared_bytes > static_cast<unsigned>(function->most_shared_bytes))
      return invalid("too much shared memory");
    if (kernel.argument_bytes > 4096) return invalid("the arguments are too large");
    std::vector<CUdeviceptr> words((kernel.argument_bytes + 7) / 8);
    std::memcpy(words.data(), arguments[0], kernel.argument_bytes);
    const Launch launch{blocks, threads, shared_bytes, machine.settings.order};
    return enqueue(context, stream, [=, &context] { return run(context, *function, words, launch); });
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  return in_context(__func__,
                    [&](CUctx_st& context) { return give(stream, &context.streams.emplace_back()); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return in_stream(__func__, stream, [&](CUctx_st& context) {
    return context.run_until(stream, stream->done + stream->waiting.size());
  });
}

CUresult cuStreamDestroy(CUstream stream) {
  return in_any_context(__func__, [&](CUctx_st& context) { return destroy(context.streams, stream); });
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  return in_context(__func__, [&](CUctx_st& context) { return give(event, &context.events.emplace_back()); });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return in_stream(__func__, stream, [&](CUctx_st&) {
    return give(event, {stream, stream->done + stream->waiting.size()});
  });
}

CUresult cuEventSynchronize(CUevent event) {
  return in_context(__func__, [&](CUctx_st& context) {
    return event->stream ? context.run_until(event->stream, event->position) : CUDA_SUCCESS;
  });
}

CUresult cuEventDestroy(CUevent event) {
  return in_any_context(__func__, [&](CUctx_st& context) { return destroy(context.events, event); });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return in_context(__func__, [&](CUctx_st& context) {
    if (bytes == 0) return invalid("an allocation is empty");
    if (bytes > machine.settings.memory - context.memory.used()) return CUDA_ERROR_OUT_OF_MEMORY;
    return give(address, context.memory.allocate(bytes));
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return in_any_context(__func__, [&](CUctx_st& context) {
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
    return enqueue(context, stream, [=, &memory = context.memory] {
      if (!memory.find(to, bytes)) return invalid("a fill left its memory");
      std::memset(memory.on_host(to), value, bytes);
      return CUDA_SUCCESS;
    });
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
