// A kernel's threads, as fibers. Each runs until it waits, and a warp runs as far ahead as its barriers
// allow, so a missing barrier changes results.
#pragma once

#include <cuda.h>
#include <vector_types.h>

#include <array>
#include <cstdint>
#include <map>
#include <string>

inline uint3 threadIdx, blockIdx, blockDim;

namespace emulated {

struct Kernel {
  void (*run)(const void* arguments);
  std::size_t argument_bytes;
  unsigned most_threads;
};

// What a module holds.
inline std::map<std::string, Kernel>& kernels() {
  static auto* all = new std::map<std::string, Kernel>;
  return *all;
}

enum class Order { kForward, kBackward, kAlternating };

struct Launch {
  unsigned blocks, threads, shared_bytes;
  Order order;
};

CUresult run_grid(const Kernel& kernel, const void* arguments, const Launch& launch);

// The last grid's calls of `fetch`, by their bytes.
inline std::array<std::size_t, 33> loads;

// The rest is for a running thread.

[[noreturn]] void fault(CUresult result, const char* cause);
void* shared_memory();
int shared_memory_bytes();
void await_block();
void await_warp();
// Swaps values with another lane of the warp.
std::uint64_t exchange(std::uint64_t value, unsigned lane);

// An asynchronous copy fills its target with NaN at once, and with the values as late as it may. Without
// `from`, it gives zeros.
void start_copy(void* to, const void* from);
void commit_copies();
void await_copies(int pending);

}  // namespace emulated
