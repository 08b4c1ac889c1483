// A map's or a reduce's program, scheduled for an interpreter that runs each instruction over a whole tile.
//
// A value is either one number for each element of the tile, or, if it is made of reductions and constants
// alone, one for each of the tile's rows. The program runs in passes. Each computes the row values that have
// become known, and then goes over the elements for the next reductions or for the result.
#pragma once

#include "operands.h"

namespace visionops::VISIONOPS_ISA {

struct Step {
  Op op;
  // Numbers of values. A load's first is that of its source.
  std::int16_t result, args[3];
  // Where the result is stored: among the tiles, or for a reduction and a row's step among the rows. A
  // reduction has two, the second for what its sum has lost in rounding.
  std::int16_t slot;
};

struct Pass {
  std::span<const Step> of_rows, of_elements;
};

struct Constant {
  alignas(8) std::byte number[8];
  Index value;
};

struct Schedule {
  // `resident` says that a tile holds its rows whole, so that what one pass computes is there for the next.
  static Schedule of(Planner& planner, const Program& program, bool resident);

  std::span<const Constant> constants;
  std::span<const Pass> passes;
  Index values = 0, tile_slots = 0, row_slots = 0;
  // The value that is the result. With `is_per_row` it is a row value.
  Index result = 0;
  bool is_per_row = false;
};

}  // namespace visionops::VISIONOPS_ISA
