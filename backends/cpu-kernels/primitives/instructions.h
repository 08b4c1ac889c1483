// What each instruction does to a tile.
#pragma once

#include "convert.h"
#include "schedule.h"

namespace visionops::VISIONOPS_ISA {

// Element i of a tile's row lies at data[row * pitch + i * step].
template <typename T>
struct Value {
  const T* data;
  // 1, or 0 if each row has one number.
  Index step;
  Index pitch;
};

// Two streams that the next tile will read and write. An instruction that takes long pulls them into the
// cache.
struct Streams {
  std::uintptr_t input = 0, output = 0;
};

// Writes exactly the elements of `shape`, which may be those of an argument that has its layout.
template <typename T>
void compute(Op op, const Value<T>& a, const Value<T>& b, const Value<T>& c, T* result,
             const TileShape& shape, const Streams& next = {});

// Which of a tile's elements belong to one row of a reduce.
enum class Fold { kWholeTile, kAlongRows, kDownColumns };

// Writes whole vectors of totals. The value's step must be 1.
template <typename T>
void reduce_tile(Op op, Fold fold, const Value<T>& value, const TileShape& shape, T* totals);

// Takes `more` into `totals`. A float sum carries its rounding errors along in `lost`, as Kahan's does.
template <typename T>
void merge_totals(Op op, const T* more, Index count, T* totals, T* lost);

template <typename T>
T identity_of(Op op);

}  // namespace visionops::VISIONOPS_ISA
