// What each instruction does to a tile.
#pragma once

#include "convert.h"
#include "program.h"

namespace visionops::VISIONOPS_ISA {

template <typename T>
struct Value {
  const T* data;
  // 1, or 0 if all elements are the same. `data` then holds kUnrolled vectors.
  Index step;
  // From row to row. Only what a reduction reads may have another than its tile's.
  Index pitch;
};

// Writes exactly `count` elements, which may be an argument's own.
template <typename T>
void compute(Op op, const Value<T>& a, const Value<T>& b, const Value<T>& c, T* result, Index count);

// Which of a tile's elements belong to one row of a reduce.
enum class Fold { kWholeTile, kAlongRows, kDownColumns };

// Writes whole vectors of totals. The value must not be uniform.
template <typename T>
void reduce_tile(Op op, Fold fold, const Value<T>& value, TileShape shape, T* totals);

// Takes `more` into `totals`. A float sum carries its rounding errors along in `lost`, as Kahan's does.
template <typename T>
void merge_totals(Op op, const T* more, Index count, T* totals, T* lost);

template <typename T>
T identity_of(Op op);

}  // namespace visionops::VISIONOPS_ISA
