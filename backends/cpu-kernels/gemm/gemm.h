// The GEMM. Every convolution, forward or backward, is a set of calls to it. It is an indirect GEMM (Dukhan,
// 2019): the rows of A and C are found through indirection buffers, so there is no im2col.
#pragma once

#include "../common/tile.h"

namespace visionops::VISIONOPS_ISA {

// How an element of A meets a row of B, which is a few vectors wide.
enum class Pairing {
  kBroadcast,  // one scalar meets every lane: dense layers
  kLanewise,   // A has a vector for each of B's: depthwise layers and narrow groups
  kDot,        // one vector meets each of B's, and lanes are summed at the end: layers with very few outputs
};

// The microkernel's register tile of mr x nr is kAccumulators vectors at most, which leaves registers for a
// row of B and an element of A.
constexpr int kAccumulators = kRegisters * 3 / 4;
// This makes the widest tile 6 x 4 vectors with 32 registers, and 6 x 2 with 16, as in BLIS.
constexpr int kMaxNrVectors = kRegisters / 8;
// Enough for the outputs of an RGBA image.
constexpr int kMaxDots = 4;

// One level of the sum over K. Windows, channels and pixels are all walked this way, so A is never unrolled
// into a matrix.
struct Loop {
  Index count = 1, a_step = 0, b_step = 0;
};

// c[c_rows[r]] = finish(bias + sum over the loops of a[a_rows[r]] * b). Dots store only their own outputs.
template <typename T>
struct Gemm {
  const T* a;
  const Index* a_rows;
  const T* b;
  T* c;
  const Index* c_rows;
  Index rows;
  Index vectors;
  std::array<Loop, 3> loops;  // innermost first
  // For dots: the lanes of A that count in the innermost loop's last step.
  Index last_a_lanes = kLanes<T>;
  const T* bias = nullptr;
  Finish<T> finish = {};
};

// Pulls the next GEMM's B into the cache, a little in each step of this one.
struct Prefetcher {
  std::uintptr_t next = 0;
  Index step = 0;

  // Covers `bytes` in the course of `row_steps`: M times K of the GEMMs to come.
  static Prefetcher over(const void* start, Index bytes, Index row_steps) {
    const Index step = ceil_div(bytes * (kAccumulators / kMaxNrVectors), std::max<Index>(row_steps, 1));
    return {reinterpret_cast<std::uintptr_t>(start), std::min(step, kCacheLine)};
  }
};

template <typename T>
void gemm(Pairing pairing, Gemm<T> product, Prefetcher& prefetcher);

}  // namespace visionops::VISIONOPS_ISA
