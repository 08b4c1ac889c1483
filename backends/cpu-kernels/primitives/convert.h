// Between a matrix of any dtype and strides, and a dense one in the type that is computed in.
#pragma once

#include "operands.h"

namespace visionops::VISIONOPS_ISA {

struct Matrix {
  // Null for coordinates: each element's value is then its own offset.
  void* data;
  DType dtype;
  Index offset, step, row_step;
};

struct TileShape {
  Index rows, width;
  // From one of the dense matrix's rows to the next.
  Index pitch;

  Index length() const { return rows * pitch; }
  bool operator==(const TileShape&) const = default;
};

// Whether the matrix is that tile as it stands.
template <typename T>
bool is_tile(const Matrix& matrix, const TileShape& shape) {
  return matrix.data && matrix.dtype == kDomain<T> && (matrix.step == 1 || shape.pitch == 1) &&
         (shape.rows == 1 || matrix.row_step == shape.pitch) && shape.width == shape.pitch;
}

// Writes whole vectors, so up to one past a row's end. An integer tile takes no floats.
template <typename T>
void load_matrix(const Matrix& from, const TileShape& shape, T* tile);

// A float truncates and saturates into an integer, where NaN gives 0. An integer tile gives no floats.
template <typename T>
void store_matrix(const T* tile, const TileShape& shape, const Matrix& to);

}  // namespace visionops::VISIONOPS_ISA
