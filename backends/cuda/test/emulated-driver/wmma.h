// The tensor cores' interface. It hides which lane holds what: here each has 2 rows by 4 columns of the sums,
// and what it needs of the factors.
#pragma once

#include <bit>
#include <type_traits>

#include "builtins.h"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major };
namespace precision {
struct tf32;
}

template <typename Use, int M, int N, int K, typename T, typename Order = void>
struct fragment {
  static_assert(M == 16 && N == 16);
  static constexpr int kRows = std::is_same_v<Use, matrix_b> ? K : 2,
                       kColumns = std::is_same_v<Use, matrix_a> ? K : 4;
  static constexpr int num_elements = kRows * kColumns;

  static int row(int i) {
    return i / kColumns + (std::is_same_v<Use, matrix_b> ? 0 : threadIdx.x % 32 / 4 * 2);
  }
  static int column(int i) {
    return i % kColumns + (std::is_same_v<Use, matrix_a> ? 0 : threadIdx.x % 4 * 4);
  }

  float x[num_elements];
};

// The programming guide asks for the first. PTX asks that each row be aligned to a lane's fragment, which is
// 32 bytes but for TF32's factors.
template <typename T>
void check_matrix(const T* first, unsigned pitch, int fragment_bytes) {
  visionops::cuda::expect_aligned(first, 32);
  visionops::cuda::expect_aligned(first + pitch, fragment_bytes);
}

// The header's own conversion takes most of a test's time.
inline float widened(__half value) {
  const unsigned bits = __half_raw(value).x, magnitude = (bits & 0x7fff) << 13;
  const float size = magnitude >= 0x0f800000 ? std::bit_cast<float>(magnitude | 0x7f800000)
                                             : std::bit_cast<float>(magnitude) * 0x1p112f;
  return bits & 0x8000 ? -size : size;
}
inline float widened(float value) { return value; }

inline float __float_to_tf32(float value) {
  return std::isfinite(value) ? std::bit_cast<float>((std::bit_cast<unsigned>(value) + 0x1000) & ~0x1fffu)
                              : value;
}

template <typename Fragment>
void fill_fragment(Fragment& f, float value) {
  for (float& element : f.x) element = value;
}

template <typename Use, int K, typename Precision, typename Order, typename T>
void load_matrix_sync(fragment<Use, 16, 16, K, Precision, Order>& f, const T* first, unsigned pitch) {
  static_assert(K == (std::is_same_v<Precision, precision::tf32> ? 8 : 16) && sizeof(T) * K == 32);
  check_matrix(first, pitch, std::is_same_v<Precision, precision::tf32> ? 16 : 32);
  for (int i = 0; i < f.num_elements; ++i) {
    f.x[i] = widened(first[std::is_same_v<Order, row_major> ? f.row(i) * pitch + f.column(i)
                                                            : f.column(i) * pitch + f.row(i)]);
  }
}

template <typename Sums>
void store_matrix_sync(float* first, const Sums& f, unsigned pitch, layout_t) {
  check_matrix(first, pitch, 32);
  for (int i = 0; i < f.num_elements; ++i) first[f.row(i) * pitch + f.column(i)] = f.x[i];
}

template <typename Sums, typename Left, typename Right>
void mma_sync(Sums& result, const Left& a, const Right& b, Sums sums) {
  for (int k = 0; k < a.kColumns; ++k) {
    for (int i = 0; i < 2; ++i) {
      for (int j = 0; j < 4; ++j) sums.x[4 * i + j] += a.x[i * a.kColumns + k] * b.x[4 * k + j];
    }
  }
  result = sums;
}

}  // namespace nvcuda::wmma
