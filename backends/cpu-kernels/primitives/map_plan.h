// How a map or a reduce is cut into tiles.
#pragma once

#include "addon/native/primitives/map.h"
#include "instructions.h"
#include "nest.h"

namespace visionops::VISIONOPS_ISA {

using MapNest = Nest<kMaxSources + 1>;

struct MapPlan {
  DType domain;
  Schedule schedule;
  // A map has only kept axes. A tile has the two inner axes of one nest, or with two folds the inner one of
  // each.
  MapNest kept, reduced;
  Fold fold = Fold::kWholeTile;
  // The sources that the program reads, in the order of the nests' strides.
  std::span<const std::int16_t> sources;
  // Into how many parts each row is split among tasks, as in split-K. It depends on the shapes alone.
  Index parts = 1;
  bool reduces;

  int y() const { return static_cast<int>(sources.size()); }
};

}  // namespace visionops::VISIONOPS_ISA
