// CUDA's built-in functions, and twins of those in intrinsics.cuh, for a C++ compiler.
#pragma once

#include <cuda_fp16.h>
#include <math.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "threads.h"

#undef __global__
#undef __grid_constant__
#undef __launch_bounds__
#define __global__
#define __grid_constant__
#define __launch_bounds__(...)
#define DEVICE inline
#define UNROLLED
#define ROLLED
#define DEBUG_ASSERT(...) \
  ((__VA_ARGS__) ? void() : emulated::fault(CUDA_ERROR_ASSERT, __FILE__ ": assertion failed: " #__VA_ARGS__))

inline void __syncthreads() { emulated::await_block(); }
inline void __syncwarp() { emulated::await_warp(); }
inline void __trap() { emulated::fault(CUDA_ERROR_LAUNCH_FAILED, "a kernel trapped"); }
inline float __fmul_rn(float a, float b) { return a * b; }
inline double __dmul_rn(double a, double b) { return a * b; }

template <typename T>
T __shfl_xor_sync(unsigned lanes, T value, unsigned flip) {
  if (lanes != ~0u) emulated::fault(CUDA_ERROR_NOT_SUPPORTED, "only whole warps shuffle");
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = emulated::exchange(bits, threadIdx.x % 32 ^ flip);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

inline unsigned __ballot_sync(unsigned lanes, bool choice) {
  unsigned mask = unsigned{choice} << threadIdx.x % 32;
  for (unsigned flip = 1; flip < 32; flip *= 2) mask |= __shfl_xor_sync(lanes, mask, flip);
  return mask;
}

inline int __ffs(unsigned bits) { return __builtin_ffs(bits); }

template <typename T>
void atomicAdd(T* to, T value) {
  *to += value;
}

// In global memory a card takes float32's subnormals for 0, whatever the compiler's flags.
inline void atomicAdd(float* to, float value) {
  const auto flushed = [](float x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.f, x) : x; };
  *to = flushed(flushed(*to) + flushed(value));
}

inline void atomicMax(unsigned* to, unsigned value) { *to = std::max(*to, value); }

template <typename T>
T atomicCAS(T* to, T expected, T value) {
  return *to == expected ? std::exchange(*to, value) : *to;
}

namespace visionops::cuda {

constexpr bool kHasTf32 = true;

using emulated::commit_copies;
using emulated::shared_memory;
using emulated::shared_memory_bytes;

template <typename T>
T fetch(const T& value) {
  ++emulated::loads[sizeof(T)];
  return value;
}

inline void expect_aligned(const void* address, int bytes) {
  if (reinterpret_cast<std::uintptr_t>(address) % bytes)
    emulated::fault(CUDA_ERROR_MISALIGNED_ADDRESS, "an access is misaligned");
}

inline void copy_async(void* to, const void* from, bool wanted) {
  expect_aligned(to, 16);
  expect_aligned(from, 16);
  emulated::start_copy(to, wanted ? from : nullptr);
}

template <int Pending>
void await_copies() {
  emulated::await_copies(Pending);
}

template <typename T, int N>
void add_atomically(T* to, const T (&values)[N]) {
  expect_aligned(to, 16);
  for (int i = 0; i < N; ++i) atomicAdd(to + i, values[i]);
}

}  // namespace visionops::cuda
