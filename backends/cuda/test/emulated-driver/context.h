// A card's primary context, and what was made in it.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <list>
#include <vector>

#include "memory.h"
#include "threads.h"

struct Work {
  std::function<CUresult()> run;
  // It happens in an invalid context too, so that leaks can be told.
  bool is_release = false;
};

// Work waits in a stream until something waits for it, so a missing wait gives a wrong result.
struct CUstream_st {
  std::deque<Work> waiting;
  std::size_t done = 0;

  std::size_t end() const { return done + waiting.size(); }
};

struct CUevent_st {
  CUstream stream = nullptr;
  std::size_t position = 0;
  bool is_blocking = false;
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

// A launch, with its own copy of the arguments.
struct CUgraphNode_st {
  CUfunction function;
  std::vector<CUdeviceptr> words;
  emulated::Launch launch;
  CUgraphNode dependency = nullptr;
};

struct CUgraph_st {
  std::list<CUgraphNode_st> nodes;
};

struct CUgraphExec_st {
  CUgraph graph;
  // In the order in which they run, each beside the graph's own.
  std::vector<std::pair<CUgraphNode, CUgraphNode_st>> nodes;
};

// What is freed stays in it, and counts as used, until it is trimmed.
struct CUmemPoolHandle_st {
  std::size_t kept = 0;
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
  std::list<CUgraph_st> graphs;
  std::list<CUgraphExec_st> executables;
  std::list<CUmemPoolHandle_st> pools;
  // Where each block of stream-ordered memory came from, until it is freed.
  std::map<CUdeviceptr, CUmemoryPool> owners;

  bool is_empty() const {
    return !memory.used() && !pinned.used() && streams.empty() && events.empty() && modules.empty() &&
           graphs.empty() && executables.empty() && pools.empty();
  }

  CUresult run_until(CUstream stream, std::size_t position) {
    for (; stream->done < position; ++stream->done, stream->waiting.pop_front()) {
      if (const Work& work = stream->waiting.front(); !sticky) {
        sticky = work.run();
      } else if (work.is_release) {
        work.run();
      }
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
