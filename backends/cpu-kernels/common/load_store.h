// Loads and stores of vectors, which convert between the stored type and the one that is computed in.
#pragma once

#include <cassert>
#include <cstring>

#include "simd.h"

namespace visionops::VISIONOPS_ISA {

// float16 is stored as its bits, and nothing else is stored in 16 bits.
using Half = std::uint16_t;
using Halves = Vec<Half, kLanes<float>>;

ALWAYS_INLINE Vec<float> widen(Halves halves) {
#if defined(__AVX512F__)
  return _mm512_maskz_cvtph_ps(0xffff, std::bit_cast<__m256i>(halves));
#elif defined(__AVX2__)
  return _mm256_cvtph_ps(std::bit_cast<__m128i>(halves));
#elif defined(__aarch64__)
  return vcvt_f32_f16(vreinterpret_f16_u16(halves));
#else
  using Bits = Vec<std::uint32_t>;
  const Bits bits = __builtin_convertvector(halves, Bits);
  const Bits shifted = (bits & 0x7fff) << 13;
  // The product moves the exponent's bias, and normalises subnormals.
  const Bits finite = std::bit_cast<Bits>(std::bit_cast<Vec<float>>(shifted) * 0x1p112f);
  const Bits magnitude = (bits & 0x7c00) == 0x7c00 ? shifted | 0x7f800000 : finite;
  return std::bit_cast<Vec<float>>(magnitude | (bits & 0x8000) << 16);
#endif
}

// Rounds to nearest, ties to even.
ALWAYS_INLINE Halves narrow(Vec<float> values) {
#if defined(__AVX512F__)
  return std::bit_cast<Halves>(_mm512_maskz_cvtps_ph(0xffff, values, _MM_FROUND_TO_NEAREST_INT));
#elif defined(__AVX2__)
  return std::bit_cast<Halves>(_mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
#elif defined(__aarch64__)
  return vreinterpret_u16_f16(vcvt_f16_f32(values));
#else
  using Bits = Vec<std::uint32_t>;
  const Bits bits = std::bit_cast<Bits>(values) & 0x7fffffff;
  const Vec<float> size = std::bit_cast<Vec<float>>(bits);
  const Bits normal = (bits - (112 << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
  // One half's last place is 2^-24, the spacing of subnormals, so the addition does their rounding.
  const Bits subnormal = std::bit_cast<Bits>(size + 0.5f) & 0x7ff;
  const Bits huge = size == size ? splat<Bits>(0x7c00) : splat<Bits>(0x7e00);
  const Bits magnitude = size < 0x1p-14f ? subnormal : size < 0x1p16f ? normal : huge;
  return __builtin_convertvector(magnitude | (std::bit_cast<Bits>(values) >> 16 & 0x8000), Halves);
#endif
}

// A byte for each lane. GCC would widen them one by one.
template <typename Byte>
ALWAYS_INLINE Vec<std::int32_t> load_bytes(const Byte* from) {
  using V = Vec<std::int32_t>;
#if defined(__wasm__)
  Vec<Byte, kLanesOf<V>> bytes;
  std::memcpy(&bytes, from, sizeof bytes);
  return __builtin_convertvector(bytes, V);
#else
#if defined(__AVX512F__)
  const auto lanes = _mm512_maskz_cvtepu8_epi32(0xffff, _mm_loadu_epi8(from));
#elif defined(__AVX2__)
  const auto lanes = _mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(from)));
#else
  std::uint32_t word;
  std::memcpy(&word, from, sizeof word);
#if defined(__x86_64__)
  const auto lanes = _mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_cvtsi32_si128(word), __m128i{}), __m128i{});
#else
  const auto lanes = vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(word))));
#endif
#endif
  const V values = std::bit_cast<V>(lanes);
  return std::is_signed_v<Byte> ? (values ^ 0x80) - 0x80 : values;
#endif
}

// A vector of 16-bit lanes only moves a half's bits.
template <typename Stored, typename V>
constexpr bool kIsRounded = std::is_same_v<Stored, Half> && !std::is_same_v<Element<V>, Half>;

// Loads one vector's worth of stored values, in the type that they are computed in.
template <typename V, typename Stored>
ALWAYS_INLINE V load(const Stored* from) {
  Vec<Stored, kLanesOf<V>> stored;
  std::memcpy(&stored, from, sizeof stored);
  if constexpr (kIsRounded<Stored, V>) {
    return widen(stored);
  } else if constexpr (sizeof(Stored) == 1 && sizeof(Element<V>) == 4 && sizeof(V) == kVectorBytes) {
    return __builtin_convertvector(load_bytes(from), V);
  } else {
    return __builtin_convertvector(stored, V);
  }
}

// For a value with several uses. GCC would load it again as the memory operand of each.
template <typename V>
ALWAYS_INLINE V load_once(const Element<V>* from) {
  V values = load<V>(from);
#if defined(__AVX2__)
  asm("" : "+v"(values));
#endif
  return values;
}

// Touches only `count` elements, where another thread may be writing the next. The other lanes are 0.
template <typename T>
ALWAYS_INLINE Vec<T> load_first(const T* from, Index count) {
  assert(count > 0 && count < kLanes<T>);
#if defined(__AVX512F__)
  return std::bit_cast<Vec<T>>(_mm512_maskz_loadu_epi8((std::uint64_t{1} << count * sizeof(T)) - 1, from));
#elif defined(__AVX2__)
  const auto wanted = iota<Vec<std::int32_t>>() < static_cast<std::int32_t>(count * sizeof(T) / 4);
  return std::bit_cast<Vec<T>>(
      _mm256_maskload_epi32(reinterpret_cast<const int*>(from), std::bit_cast<__m256i>(wanted)));
#else
  Vec<T> values{};
  UNROLLED for (int i = 0; i < kLanes<T> - 1; ++i) values[i] = i < count ? from[i] : 0;
  return values;
#endif
}

// Short of AVX-512, GCC would narrow words to bytes one by one. WebAssembly saves the second step's code.
#if defined(__wasm__)
constexpr bool kNarrowsTwice = false;
#else
constexpr bool kNarrowsTwice = true;
#endif

template <typename Stored, typename V>
ALWAYS_INLINE auto as_stored(V values) {
  if constexpr (kIsRounded<Stored, V>) {
    return narrow(values);
  } else if constexpr (kNarrowsTwice && sizeof(Stored) == 1 && sizeof(Element<V>) == 4 && sizeof(V) < 64) {
    return as_stored<Stored>(__builtin_convertvector(values, Vec<std::int16_t, kLanesOf<V>>));
  } else {
    return __builtin_convertvector(values, Vec<Stored, kLanesOf<V>>);
  }
}

template <typename Stored, typename V>
ALWAYS_INLINE void store(Stored* to, V values) {
  typedef Stored Unaligned
      __attribute__((vector_size(kLanesOf<V> * sizeof(Stored)), aligned(sizeof(Stored))));
  *reinterpret_cast<Unaligned*>(to) = as_stored<Stored>(values);
}

// Stores the first `count` lanes, or all if there are fewer.
template <typename Stored, typename V>
ALWAYS_INLINE void store(Stored* to, V values, Index count) {
  assert(count >= 0);
  if (count >= kLanesOf<V>) return store(to, values);
  const auto stored = as_stored<Stored>(values);
#if defined(__AVX512F__)
  const std::uint64_t bytes = (std::uint64_t{1} << count * sizeof(Stored)) - 1;
  if constexpr (sizeof stored == 64)
    return _mm512_mask_storeu_epi8(to, bytes, std::bit_cast<__m512i>(stored));
  if constexpr (sizeof stored == 32)
    return _mm256_mask_storeu_epi8(to, bytes, std::bit_cast<__m256i>(stored));
#endif
  // AVX2's masked store is microcoded on AMD, and the others have none.
  const Stored* from = reinterpret_cast<const Stored*>(&stored);
  UNROLLED for (int piece = kLanesOf<V> / 2; piece > 0; piece /= 2) {
    if (!(count & piece)) continue;
    std::memcpy(to, from, piece * sizeof(Stored));
    to += piece;
    from += piece;
  }
}

}  // namespace visionops::VISIONOPS_ISA
