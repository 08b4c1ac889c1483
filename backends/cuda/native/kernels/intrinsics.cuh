// What only a GPU has, beyond CUDA's built-in functions. The tests' emulated driver has a twin of each.
#pragma once

#ifdef __CUDACC__
#include <mma.h>

#define DEVICE __device__ __forceinline__
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
// What a kernel takes for granted. The emulated driver checks it; on a card it is only compiled.
#define DEBUG_ASSERT(...) static_cast<void>(sizeof(static_cast<bool>(__VA_ARGS__)))

namespace visionops::cuda {

constexpr bool kHasTf32 = __CUDA_ARCH__ >= 800;

DEVICE void* shared_memory() {
  extern __shared__ __align__(128) unsigned char memory[];
  return memory;
}

// What the launch asked for.
DEVICE int shared_memory_bytes() {
  int bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

// One load from global memory. The emulated driver counts these.
template <typename T>
DEVICE T fetch(const T& value) {
  return value;
}

// A GPU checks this by itself, at every access.
DEVICE void expect_aligned(const void*, int) {}

// Starts to copy 16 bytes to shared memory. Unless `wanted`, they are zeros and nothing is read.
DEVICE void copy_async(void* to, const void* from, bool wanted) {
#if __CUDA_ARCH__ >= 800
  const unsigned address = __cvta_generic_to_shared(to);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
               "r"(wanted ? 16 : 0));
#else
  *static_cast<uint4*>(to) = wanted ? __ldg(static_cast<const uint4*>(from)) : uint4{};
#endif
}

// Ends a batch of this thread's copies.
DEVICE void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

// Waits for all but the last `Pending` batches.
template <int Pending>
DEVICE void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

// `to` is aligned as for one access.
template <typename T, int N>
DEVICE void add_atomically(T* to, const T (&values)[N]) {
#if __CUDA_ARCH__ >= 900
  if constexpr (sizeof(T) == 4 && N == 4) {
    atomicAdd(reinterpret_cast<float4*>(to), float4{values[0], values[1], values[2], values[3]});
  } else
#endif
  {
    UNROLLED for (int i = 0; i < N; ++i) atomicAdd(to + i, values[i]);
  }
}

}  // namespace visionops::cuda
#endif
