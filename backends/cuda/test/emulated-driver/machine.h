// The driver's state, and the preconditions of its functions. Those have their versioned names only.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <atomic>
#include <fstream>
#include <mutex>

#include "context.h"
#include "settings.h"

namespace emulated {

// Never destroyed, since a process may exit while another thread is in a call.
struct Machine {
  std::mutex mutex;
  Settings settings;
  bool is_initialised = false;
  std::atomic<bool> is_torn_down = false;
  std::ofstream trace{settings.trace, std::ios::app};
  std::vector<CUctx_st> contexts = std::vector<CUctx_st>(settings.cards);
};
inline Machine& machine = *new Machine;

inline thread_local std::vector<CUcontext> current;

inline CUresult invalid(const char* cause) { return complain(CUDA_ERROR_INVALID_VALUE, cause); }

inline bool is_chosen_to_fail(const char* function) {
  const std::string& name = machine.settings.failing;
  return (name == function || name + "_v2" == function) && machine.settings.successes-- == 0;
}

inline void trace(const std::string& json) {
  if (machine.trace) machine.trace << json << std::endl;
}

// Each of these runs a function's body if its preconditions hold.

template <typename Body>
CUresult initialised(const char* function, const Body& body) {
  if (machine.is_torn_down) {
    complain(CUDA_ERROR_DEINITIALIZED, "it was called while the process took it down");
    std::abort();
  }
  const std::lock_guard lock(machine.mutex);
  trace(std::string(R"({"call":")") + function + "\"}");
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

inline CUresult enqueue(CUctx_st& context, CUstream stream, Work work) {
  constexpr std::size_t kLongestQueue = 1024;
  stream->waiting.push_back(std::move(work));
  if (stream->waiting.size() > kLongestQueue) context.run_until(stream, stream->done + 1);
  return CUDA_SUCCESS;
}

template <typename Value>
CUresult give(Value* to, std::type_identity_t<Value> value) {
  *to = value;
  return CUDA_SUCCESS;
}

}  // namespace emulated
