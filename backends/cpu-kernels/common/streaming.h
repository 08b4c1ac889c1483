// Non-temporal stores, which write a cache line without fetching it first.
#pragma once

#include "load_store.h"

namespace visionops::VISIONOPS_ISA {

// Scattered ones pay only where one vector fills the line.
constexpr bool kHasStreamingStores = kVectorBytes == 64;

// `to` is aligned. Other threads may read it only after `finish_streaming`.
template <typename T>
ALWAYS_INLINE void store_streaming(T* to, Vec<T> values) {
#if defined(__AVX512F__)
  _mm512_stream_si512(reinterpret_cast<__m512i*>(to), std::bit_cast<__m512i>(values));
#else
  store(to, values);
#endif
}

ALWAYS_INLINE void finish_streaming() {
#if defined(__AVX512F__)
  _mm_sfence();
#endif
}

}  // namespace visionops::VISIONOPS_ISA
