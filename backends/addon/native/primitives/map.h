// The calls of map@1 and reduce@1.
#pragma once

#include "axes.h"
#include "program.h"

namespace visionops {

// y has the last strides, after those of the sources that are in use.
using MapAxes = Axes<kMaxSources + 1>;

struct MapParams {
  // Also sorts the call's axes into two empty nests. A map has only kept ones.
  static MapParams read(Planner& planner, MapAxes& kept, MapAxes& reduced);

  Program program;
  // Those that the program reads, in the order of the axes' strides.
  std::span<const std::int16_t> sources;
  // The operand with the most elements of its own, whose order in memory the axes follow.
  int leader;
  // Whether there is nothing to plan: the call is refused, or y has no elements.
  bool is_empty;
};

}  // namespace visionops
