// The GEMM's microkernels: a warp's share of a tile, in registers. `accumulate` adds the product of one K
// tile, and `store` gives out one piece of the sums.
#pragma once

#include "../interface/gemm.h"
#include "vector.cuh"

namespace visionops::cuda {

template <typename K, typename Math = typename K::Math>
class Microkernel;

// A thread has 4 rows and 8 columns of each piece.
template <typename K, typename T>
class Microkernel<K, Simt<T>> {
  static_assert(K::kWarpN == kWarp);
  static constexpr int kPieces = K::kWarpM / kWarp;

 public:
  DEVICE void accumulate(const K::Stage& stage, int top, int left) {
    Vector<T> along_k[kPieces][4];
    UNROLLED for (int k = 0; k < K::kK; ++k) {
      const Quad<T> b[2] = {vector_at<4>(&stage.b[k][left + column(0)]),
                            vector_at<4>(&stage.b[k][left + column(1)])};
      UNROLLED for (int piece = 0; piece < kPieces; ++piece) {
        const int first = top + piece * kWarp;
        Quad<T> a;
        if constexpr (K::kTransposedA) {
          a = vector_at<4>(&stage.a[k][first + row(0)]);
        } else {
          UNROLLED for (int i = 0; i < 4; ++i) {
            if (k % kLanes<T> == 0) along_k[piece][i] = vector_at<kLanes<T>>(&stage.a[first + row(i)][k]);
            a[i] = along_k[piece][i][k % kLanes<T>];
          }
        }
        UNROLLED for (int i = 0; i < 4; ++i) {
          UNROLLED for (int j = 0; j < 2; ++j) sums_[piece][i][j].add(a[i], b[j]);
        }
      }
    }
  }

  DEVICE void store(int down, int /*across*/, K::Piece& piece) const {
    UNROLLED for (int i = 0; i < 4; ++i) {
      UNROLLED for (int j = 0; j < 2; ++j) vector_at<4>(&piece[row(i)][column(j)]) = sums_[down][i][j];
    }
  }

 private:
  // Lanes zigzag, so that of four neighbours two share each load from either matrix.
  DEVICE static int row(int i) {
    const int lane_row = threadIdx.x % kWarp / 8 * 2 + threadIdx.x % 2;
    return K::kTransposedA ? 4 * lane_row + i : lane_row + 8 * i;
  }
  DEVICE static int column(int j) { return threadIdx.x / 2 % 4 * 4 + 16 * j; }

  Quad<T> sums_[kPieces][4][2] = {};
};

namespace wmma = nvcuda::wmma;

template <typename T>
struct Fragments {
  using Precision = T;
  static constexpr int kK = 16;

  template <typename Fragment>
  DEVICE static void round(Fragment&) {}
};

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
template <>
struct Fragments<float> {
  using Precision = wmma::precision::tf32;
  static constexpr int kK = 8;

  // The cores would truncate.
  template <typename Fragment>
  DEVICE static void round(Fragment& fragment) {
    UNROLLED for (int i = 0; i < Fragment::num_elements; ++i) {
      fragment.x[i] = wmma::__float_to_tf32(fragment.x[i]);
    }
  }
};
#endif

template <typename K, typename T>
class Microkernel<K, TensorCores<T>> {
  static constexpr int kSide = 16, kStep = Fragments<T>::kK;
  static constexpr int kDown = K::kWarpM / kSide, kAcross = K::kWarpN / kSide;

  template <typename Use, typename Order>
  using Factor = wmma::fragment<Use, kSide, kSide, kStep, typename Fragments<T>::Precision, Order>;
  using FragmentA =
      Factor<wmma::matrix_a, std::conditional_t<K::kTransposedA, wmma::col_major, wmma::row_major>>;
  using FragmentB = Factor<wmma::matrix_b, wmma::row_major>;

 public:
  DEVICE Microkernel() {
    UNROLLED for (int i = 0; i < kDown * kAcross; ++i) {
      wmma::fill_fragment(sums_[i / kAcross][i % kAcross], 0.f);
    }
  }

  DEVICE void accumulate(const K::Stage& stage, int top, int left) {
    UNROLLED for (int k = 0; k < K::kK; k += kStep) {
      FragmentB b[kAcross];
      UNROLLED for (int j = 0; j < kAcross; ++j) load(b[j], stage.b, k, left + j * kSide);
      UNROLLED for (int i = 0; i < kDown; ++i) {
        const int row = top + i * kSide;
        FragmentA a;
        load(a, stage.a, K::kTransposedA ? k : row, K::kTransposedA ? row : k);
        UNROLLED for (int j = 0; j < kAcross; ++j) wmma::mma_sync(sums_[i][j], a, b[j], sums_[i][j]);
      }
    }
  }

  DEVICE void store(int down, int across, K::Piece& piece) const {
    UNROLLED for (int i = 0; i < 2; ++i) {
      UNROLLED for (int j = 0; j < 2; ++j) {
        wmma::store_matrix_sync(&piece[i * kSide][j * kSide], sums_[2 * down + i][2 * across + j],
                                kPitchOf<typename K::Piece>, wmma::mem_row_major);
      }
    }
  }

 private:
  template <typename Fragment, typename Matrix>
  DEVICE static void load(Fragment& fragment, const Matrix& matrix, int row, int column) {
    wmma::load_matrix_sync(fragment, &matrix[row][column], kPitchOf<Matrix>);
    Fragments<T>::round(fragment);
  }

  wmma::fragment<wmma::accumulator, kSide, kSide, kStep, float> sums_[kDown][kAcross];
};

}  // namespace visionops::cuda
