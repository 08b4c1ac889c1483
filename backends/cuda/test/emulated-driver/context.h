// A card's primary context, and what was made in it.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <list>

#include "memory.h"
#include "threads.h"

// Work waits in a stream until something waits for it, so a missing wait gives a wrong result.
struct CUstream_st {
  std::deque<std::function<CUresult()>> waiting;
  std::size_t done = 0;
};

struct CUevent_st {
  CUstream stream = nullptr;
  std::size_t position = 0;
};

struct CUfunc_st {
  std::string name;
  const emulated::Kernel& kernel;
  int most_shared_bytes = 48 << 10;
  bool has_run = false;
};

struct CUmod_st {
  std::list<CUfunc_st> functions;
};

struct CUctx_st {
  int references = 0;
  // Once a kernel has failed, so does every call.
  CUresult sticky = CUDA_SUCCESS;
  // The tag makes an address that x86-64 refuses.
  emulated::Space memory{0xd3ceull << 48}, pinned{0};
  std::list<CUstream_st> streams;
  std::list<CUevent_st> events;
  std::list<CUmod_st> modules;

  bool is_empty() const {
    return !memory.used() && !pinned.used() && streams.empty() && events.empty() && modules.empty();
  }

  CUresult run_until(CUstream stream, std::size_t position) {
    for (; stream->done < position; ++stream->done, stream->waiting.pop_front()) {
      if (!sticky) sticky = stream->waiting.front()();
    }
    return sticky;
  }
};

namespace emulated {

template <typename Handle>
bool holds(const std::list<Handle>& handles, const Handle* handle) {
  return std::ranges::any_of(handles, [&](const Handle& known) { return &known == handle; });
}

template <typename Handle>
CUresult destroy(std::list<Handle>& handles, const Handle* handle) {
  const bool found = handles.remove_if([&](const Handle& known) { return &known == handle; });
  return found ? CUDA_SUCCESS : complain(CUDA_ERROR_INVALID_HANDLE, "an unknown handle was destroyed");
}

}  // namespace emulated
