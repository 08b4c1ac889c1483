// How a GEMM's tiles lie in shared memory. Each is indexed as matrix[row][column], and keeps a vector whole.
#pragma once

#include <algorithm>

#include "numbers.h"

namespace visionops::cuda {

// wmma wants a matrix to start at a multiple of this, and each row at a multiple of a lane's fragment. That
// is as much again, except for TF32's factors, which have half of it.
constexpr int kWmmaAlignment = 32;

// The padding spreads the rows over the banks.
template <typename T, int Rows, int Columns, int PaddingBytes = kVectorBytes>
using Padded = T[Rows][Columns + PaddingBytes / sizeof(T)];

// Panels of 16 columns, one after the other. Their rows are aligned for wmma without padding, which would
// make a stage a third larger and meet as many bank conflicts.
template <int Rows, int Columns>
class Panels {
 public:
  static constexpr int kPitch = kWmmaAlignment / sizeof(__half);

  constexpr auto operator[](unsigned row) { return Row<__half>{values_ + row * kPitch}; }
  constexpr auto operator[](unsigned row) const { return Row<const __half>{values_ + row * kPitch}; }

 private:
  static constexpr int kPanels = Columns / kPitch;
  // Eight neighbouring threads store a vector each, into up to four panels. A gap gives each its own banks.
  static constexpr int kGap = 4 * kPitch / std::min(kPanels, 4);
  static constexpr int kStride = Rows * kPitch + kGap;

  template <typename Element>
  struct Row {
    Element* first;

    constexpr Element& operator[](unsigned column) const {
      return first[column / kPitch * kStride + column % kPitch];
    }
  };

  __half values_[kPanels * kStride - kGap];
};

// From one row of a fragment to the next, in elements.
template <typename Matrix>
constexpr int kPitchOf = std::extent_v<Matrix, 1>;
template <int Rows, int Columns>
constexpr int kPitchOf<Panels<Rows, Columns>> = Panels<Rows, Columns>::kPitch;

}  // namespace visionops::cuda
