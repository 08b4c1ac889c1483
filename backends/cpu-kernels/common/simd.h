// Vectors of the instruction set being compiled for. Intrinsics are used only here, in load_store.h and in
// streaming.h.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__wasm__)
#include <wasm_simd128.h>
#else
#include <arm_neon.h>
#endif

#include "../host.h"

#define ALWAYS_INLINE [[gnu::always_inline]] inline
// Arrays that such a loop indexes can live in registers.
#define UNROLLED _Pragma("GCC unroll 32")
// For arrays that WebAssembly's engines would spill anyway, where unrolling only lengthens the download.
#if defined(__wasm__)
#define UNROLLED_NATIVELY
#else
#define UNROLLED_NATIVELY UNROLLED
#endif

namespace visionops::VISIONOPS_ISA {

#if defined(__AVX512F__)
constexpr int kVectorBytes = 64, kRegisters = 32;
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32, kRegisters = 16;
#elif defined(__x86_64__) || defined(__wasm__)
constexpr int kVectorBytes = 16, kRegisters = 16;
#else
constexpr int kVectorBytes = 16, kRegisters = 32;
#endif

// A page downloads its kernels, and has little use for float64. Instances that are slow to compile ask too.
#if defined(__wasm__)
#define HAS_FLOAT64 0
#else
#define HAS_FLOAT64 1
#endif

// Into L2. The address need not be valid. WebAssembly has no such instruction.
ALWAYS_INLINE void prefetch_line([[maybe_unused]] std::uintptr_t address) {
#if !defined(__wasm__)
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
#endif
}

template <typename T>
constexpr int kLanes = kVectorBytes / sizeof(T);

template <typename T, int Lanes>
struct VectorOf {
  typedef T type __attribute__((vector_size(Lanes * sizeof(T))));
};

template <typename T, int Lanes = kLanes<T>>
using Vec = typename VectorOf<T, Lanes>::type;

template <typename V>
using Element = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

template <typename V>
constexpr int kLanesOf = sizeof(V) / sizeof(Element<V>);

// The signed integer that is as wide as T, which is what a comparison of T vectors gives.
template <typename T>
using Signed = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

template <typename V>
ALWAYS_INLINE V splat(Element<V> value) {
#if defined(__wasm__)
  // Clang repeats a vector constant at each use, and V8 builds it there from scalars, even inside a loop.
  if constexpr (std::is_same_v<V, Vec<float>>) {
    if (__builtin_constant_p(value) && value != 0) asm("" : "+r"(value));
  }
#endif
  return value - V{};
}

template <typename V>
ALWAYS_INLINE V iota() {
  return []<int... I>(std::integer_sequence<int, I...>) { return V{I...}; }
  (std::make_integer_sequence<int, kLanesOf<V>>{});
}

// a * b + c. Contraction is off, so that only this fuses and every loop shape rounds alike.
template <typename V>
ALWAYS_INLINE V mul_add(V a, V b, V c) {
  [[maybe_unused]] constexpr bool single = std::is_same_v<Element<V>, float>;
  [[maybe_unused]] constexpr bool twice = std::is_same_v<Element<V>, double>;
#if defined(__AVX512F__)
  if constexpr (single && sizeof(V) == 64) return _mm512_fmadd_ps(a, b, c);
  if constexpr (twice && sizeof(V) == 64) return _mm512_fmadd_pd(a, b, c);
#endif
#if defined(__AVX2__)
  if constexpr (single && sizeof(V) == 32) return _mm256_fmadd_ps(a, b, c);
  if constexpr (twice && sizeof(V) == 32) return _mm256_fmadd_pd(a, b, c);
  if constexpr (single && sizeof(V) == 16) return _mm_fmadd_ps(a, b, c);
  if constexpr (twice && sizeof(V) == 16) return _mm_fmadd_pd(a, b, c);
#elif defined(__aarch64__)
  if constexpr (single && sizeof(V) == 16) return vfmaq_f32(c, a, b);
  if constexpr (twice && sizeof(V) == 16) return vfmaq_f64(c, a, b);
#elif defined(__wasm_relaxed_simd__)
  if constexpr (single && sizeof(V) == 16) return __builtin_wasm_relaxed_madd_f32x4(a, b, c);
#endif
  return a * b + c;
}

template <typename V>
ALWAYS_INLINE V mul_add(Element<V> a, V b, V c) {
  return mul_add(splat<V>(a), b, c);
}

// NaN passes through.
template <typename V>
ALWAYS_INLINE V clamp(V value, V low, V high) {
  value = low > value ? low : value;
  return high < value ? high : value;
}

ALWAYS_INLINE Vec<double> floor(Vec<double> value) {
#if defined(__AVX512F__)
  return _mm512_floor_pd(value);
#elif defined(__AVX2__)
  return _mm256_floor_pd(value);
#elif defined(__wasm__)
  return __builtin_wasm_floor_f64x2(value);
#else
  return Vec<double>{std::floor(value[0]), std::floor(value[1])};
#endif
}

template <typename V>
ALWAYS_INLINE Element<V> sum_lanes(V value) {
  if constexpr (kLanesOf<V> == 2) {
    return value[0] + value[1];
  } else {
    const auto halves = std::bit_cast<std::array<Vec<Element<V>, kLanesOf<V> / 2>, 2>>(value);
    return sum_lanes(halves[0] + halves[1]);
  }
}

// Zeroes the lanes from `count` on.
template <typename V>
ALWAYS_INLINE V keep_first(V value, Index count) {
  using Lane = Signed<Element<V>>;
  return iota<Vec<Lane, kLanesOf<V>>>() < static_cast<Lane>(count) ? value : V{};
}

// Lane i of the result is values[lanes[i]], and every index is below the number of lanes.
template <typename V>
ALWAYS_INLINE V permute(V values, Vec<Signed<Element<V>>> lanes) {
#if defined(__wasm__)
  if constexpr (sizeof(Element<V>) == 4) {
    const auto bytes = lanes * 0x04040404 + 0x03020100;
    return std::bit_cast<V>(wasm_i8x16_swizzle(std::bit_cast<v128_t>(values), bytes));
  }
#endif
#if defined(__clang__)
  V result;
  for (int i = 0; i < kLanesOf<V>; ++i) result[i] = values[lanes[i]];
  return result;
#else
  return __builtin_shuffle(values, lanes);
#endif
}

// The same, from `low` followed by `high`.
template <typename V>
ALWAYS_INLINE V permute(V low, V high, Vec<Signed<Element<V>>> lanes) {
#if defined(__clang__)
  const auto within = lanes & (kLanesOf<V> - 1);
  return lanes < kLanesOf<V> ? permute(low, within) : permute(high, within);
#else
  return __builtin_shuffle(low, high, lanes);
#endif
}

// Lane i of the result is from[offsets[i]] where `wanted` holds, and otherwise 0.
template <typename T>
ALWAYS_INLINE Vec<T> gather(const T* from, Vec<Signed<T>> offsets, Vec<Signed<T>> wanted) {
#if defined(__AVX512F__)
  if constexpr (sizeof(T) == 4) {
    const __mmask16 mask = _mm512_movepi32_mask(std::bit_cast<__m512i>(wanted));
    return std::bit_cast<Vec<T>>(
        _mm512_mask_i32gather_ps(__m512{}, mask, std::bit_cast<__m512i>(offsets), from, sizeof(T)));
  }
#endif
  Vec<T> values;
  UNROLLED for (int i = 0; i < kLanes<T>; ++i) values[i] = wanted[i] ? from[offsets[i]] : 0;
  return values;
}

// Of a comparison's result.
template <typename V>
ALWAYS_INLINE bool any_lane(V truths) {
#if defined(__AVX512F__)
  return _mm512_movepi8_mask(std::bit_cast<__m512i>(truths)) != 0;
#elif defined(__AVX2__)
  return _mm256_movemask_epi8(std::bit_cast<__m256i>(truths)) != 0;
#elif defined(__wasm__)
  return wasm_v128_any_true(std::bit_cast<v128_t>(truths));
#else
  const auto halves = std::bit_cast<Vec<std::uint64_t>>(truths);
  return (halves[0] | halves[1]) != 0;
#endif
}

template <typename V>
ALWAYS_INLINE V square_root(V values) {
  [[maybe_unused]] constexpr bool single = std::is_same_v<Element<V>, float>;
#if defined(__AVX512F__)
  if constexpr (single) return _mm512_maskz_sqrt_ps(0xffff, values);
#elif defined(__AVX2__)
  if constexpr (single) return _mm256_sqrt_ps(values);
#elif defined(__wasm__)
  if constexpr (single) return __builtin_wasm_sqrt_f32x4(values);
#endif
  UNROLLED for (int i = 0; i < kLanesOf<V>; ++i) values[i] = std::sqrt(values[i]);
  return values;
}

// values * 2^exponents, for values near 1 and whole exponents up to twice the type's range.
template <typename V>
ALWAYS_INLINE V scale_by_power_of_two(V values, V exponents) {
  using T = Element<V>;
#if defined(__AVX512F__)
  if constexpr (sizeof(T) == 4) return _mm512_maskz_scalef_ps(0xffff, values, exponents);
#endif
  using Limits = std::numeric_limits<T>;
  using Bits = Vec<std::make_unsigned_t<Signed<T>>>;
  // Adding this leaves the nearest integer, with the exponent's bias, in the low bits.
  constexpr T kBiased = T{3} / 2 / Limits::epsilon() + (Limits::max_exponent - 1);
  const auto power = [](V biased) {
    return std::bit_cast<V>(std::bit_cast<Bits>(biased) << (Limits::digits - 1));
  };
  // In two halves, each of which the type can hold.
  const V biased = splat<V>(kBiased);
  const V half = exponents * splat<V>(0.5) + biased;
  return values * power(half) * power(exponents - (half - biased) + biased);
}

// Lane i of the result is lane pick(i) of a followed by b.
template <auto pick, typename V>
ALWAYS_INLINE V shuffle(V a, V b) {
  return [&]<int... I>(std::integer_sequence<int, I...>) __attribute__((always_inline)) {
#if defined(__clang__)
    return __builtin_shufflevector(a, b, pick(I)...);
#else
    return __builtin_shuffle(a, b, Vec<Signed<Element<V>>>{pick(I)...});
#endif
  }
  (std::make_integer_sequence<int, kLanesOf<V>>{});
}

// Takes a and b as two rows of blocks of `Span` lanes, and transposes every square of 2 x 2 blocks.
template <int Span, typename V>
ALWAYS_INLINE void swap_blocks(V& a, V& b) {
  constexpr int N = kLanesOf<V>;
  constexpr auto low = [](int i) { return i & Span ? N + i - Span : i; };
  constexpr auto high = [](int i) { return i & Span ? N + i : i + Span; };
  const V first = shuffle<low>(a, b);
  b = shuffle<high>(a, b);
  a = first;
}

template <int Span, typename V, int N>
ALWAYS_INLINE void transpose_blocks(V (&rows)[N]) {
  if constexpr (Span < N) {
    UNROLLED for (int pair = 0; pair < N / 2; ++pair) {
      const int first = pair / Span * 2 * Span + pair % Span;
      swap_blocks<Span>(rows[first], rows[first + Span]);
    }
    transpose_blocks<2 * Span>(rows);
  }
}

// Lane i of the result is the sum of the lanes of vectors[i], for `Count` vectors. It overwrites them.
template <int Count, int Span = 1, typename V>
ALWAYS_INLINE V sum_each(V* vectors) {
  if constexpr (Span == kLanesOf<V>) {
    return vectors[0];
  } else {
    UNROLLED for (int i = 0; i < Count; i += 2) {
      V a = vectors[i];
      V b = vectors[std::min(i + 1, Count - 1)];
      swap_blocks<Span>(a, b);
      vectors[i / 2] = a + b;
    }
    return sum_each<(Count + 1) / 2, 2 * Span>(vectors);
  }
}

// Transposes a square in registers: interleaves within 128-bit blocks, then swaps whole blocks.
template <typename V, int N>
ALWAYS_INLINE void transpose(V (&rows)[N]) {
  constexpr int kBlock = 16 / sizeof(Element<V>);
  constexpr auto low = [](int i) { return i % 2 * N + i / kBlock * kBlock + i % kBlock / 2; };
  constexpr auto high = [](int i) { return i % 2 * N + i / kBlock * kBlock + (i % kBlock + kBlock) / 2; };
  UNROLLED for (int round = 0; round < kBlock / 2; ++round) {
    V zipped[N];
    UNROLLED for (int pair = 0; pair < N / 2; ++pair) {
      const int first = 2 * pair / kBlock * kBlock + pair % (kBlock / 2);
      zipped[2 * pair] = shuffle<low>(rows[first], rows[first + kBlock / 2]);
      zipped[2 * pair + 1] = shuffle<high>(rows[first], rows[first + kBlock / 2]);
    }
    UNROLLED for (int i = 0; i < N; ++i) rows[i] = zipped[i];
  }
  transpose_blocks<kBlock>(rows);
}

}  // namespace visionops::VISIONOPS_ISA
