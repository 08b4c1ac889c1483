// A warp's share of a tile, in registers. `add` multiplies one slab; `spill` gives out one piece of the sums.
#pragma once

#include "../interface/products.h"
#include "vector.cuh"

namespace visionops::cuda {

template <typename K, typename Math = typename K::Math>
class Accumulator;

// A thread has 4 rows and 8 columns of each piece.
template <typename K, typename T>
class Accumulator<K, Scalar<T>> {
  static_assert(K::kWarpColumns == kWarp);
  static constexpr int kPieces = K::kWarpRows / kWarp;

 public:
  DEVICE void add(const K::Stage& stage, int top, int left) {
    Vector<T> along_depth[kPieces][4];
    UNROLLED for (int k = 0; k < K::kDepth; ++k) {
      const Quad<T> right[2] = {vector_at<4>(&stage.right[k][left + column(0)]),
                                vector_at<4>(&stage.right[k][left + column(1)])};
      UNROLLED for (int piece = 0; piece < kPieces; ++piece) {
        const int first = top + piece * kWarp;
        Quad<T> factors;
        if constexpr (K::kTransposed) {
          factors = vector_at<4>(&stage.left[k][first + row(0)]);
        } else {
          UNROLLED for (int i = 0; i < 4; ++i) {
            if (k % kLanes<T> == 0)
              along_depth[piece][i] = vector_at<kLanes<T>>(&stage.left[first + row(i)][k]);
            factors[i] = along_depth[piece][i][k % kLanes<T>];
          }
        }
        UNROLLED for (int i = 0; i < 4; ++i) {
          UNROLLED for (int j = 0; j < 2; ++j) sums_[piece][i][j].add(factors[i], right[j]);
        }
      }
    }
  }

  DEVICE void spill(int down, int /*across*/, K::Piece& piece) const {
    UNROLLED for (int i = 0; i < 4; ++i) {
      UNROLLED for (int j = 0; j < 2; ++j) vector_at<4>(&piece[row(i)][column(j)]) = sums_[down][i][j];
    }
  }

 private:
  // Lanes zigzag, so that of four neighbours two share each load from either matrix.
  DEVICE static int row(int i) {
    const int lane_row = threadIdx.x % kWarp / 8 * 2 + threadIdx.x % 2;
    return K::kTransposed ? 4 * lane_row + i : lane_row + 8 * i;
  }
  DEVICE static int column(int j) { return threadIdx.x / 2 % 4 * 4 + 16 * j; }

  Quad<T> sums_[kPieces][4][2] = {};
};

namespace wmma = nvcuda::wmma;

template <typename T>
struct Fragments {
  using Precision = T;
  static constexpr int kDepth = 16;

  template <typename Fragment>
  DEVICE static void round(Fragment&) {}
};

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
template <>
struct Fragments<float> {
  using Precision = wmma::precision::tf32;
  static constexpr int kDepth = 8;

  // The cores would truncate.
  template <typename Fragment>
  DEVICE static void round(Fragment& fragment) {
    UNROLLED for (int i = 0; i < Fragment::num_elements; ++i) fragment.x[i] =
        wmma::__float_to_tf32(fragment.x[i]);
  }
};
#endif

template <typename K, typename T>
class Accumulator<K, TensorCores<T>> {
  static constexpr int kSide = 16, kStep = Fragments<T>::kDepth;
  static constexpr int kDown = K::kWarpRows / kSide, kAcross = K::kWarpColumns / kSide;

  template <typename Use, typename Order>
  using Factor = wmma::fragment<Use, kSide, kSide, kStep, typename Fragments<T>::Precision, Order>;
  using Left = Factor<wmma::matrix_a, std::conditional_t<K::kTransposed, wmma::col_major, wmma::row_major>>;
  using Right = Factor<wmma::matrix_b, wmma::row_major>;

 public:
  DEVICE Accumulator() {
    UNROLLED for (int i = 0; i < kDown * kAcross; ++i)
        wmma::fill_fragment(sums_[i / kAcross][i % kAcross], 0.f);
  }

  DEVICE void add(const K::Stage& stage, int top, int left) {
    UNROLLED for (int k = 0; k < K::kDepth; k += kStep) {
      Right right[kAcross];
      UNROLLED for (int j = 0; j < kAcross; ++j) load(right[j], stage.right, k, left + j * kSide);
      UNROLLED for (int i = 0; i < kDown; ++i) {
        const int row = top + i * kSide;
        Left factor;
        load(factor, stage.left, K::kTransposed ? k : row, K::kTransposed ? row : k);
        UNROLLED for (int j = 0; j < kAcross; ++j) wmma::mma_sync(sums_[i][j], factor, right[j], sums_[i][j]);
      }
    }
  }

  DEVICE void spill(int down, int across, K::Piece& piece) const {
    UNROLLED for (int i = 0; i < 2; ++i) {
      UNROLLED for (int j = 0; j < 2; ++j) {
        wmma::store_matrix_sync(&piece[i * kSide][j * kSide], sums_[2 * down + i][2 * across + j],
                                std::extent_v<typename K::Piece, 1>, wmma::mem_row_major);
      }
    }
  }

 private:
  template <typename Fragment, int Rows, int Pitch>
  DEVICE static void load(Fragment& fragment, const T (&matrix)[Rows][Pitch], int row, int column) {
    wmma::load_matrix_sync(fragment, &matrix[row][column], Pitch);
    Fragments<T>::round(fragment);
  }

  wmma::fragment<wmma::accumulator, kSide, kSide, kStep, float> sums_[kDown][kAcross];
};

}  // namespace visionops::cuda
