// A map or a reduce, planned.
#pragma once

#include "addon/native/primitives/map.h"
#include "assembler.h"
#include "nests.h"

namespace visionops::cuda {

struct MapPlan {
  // `dtypes` are those of the sources, and then y's.
  static MapPlan make(Planner& planner, const MapParams& params, const MapAxes& kept, const MapAxes& reduced,
                      std::span<const DType> dtypes, bool accumulates);

  // source(i) gives the data of the program's operand i.
  void run(Job& job, const std::function<void*(Index)>& source, void* y) const;

  MapCode code;
  std::span<const std::int16_t> sources;
  std::span<const MapOperand> operands;
  Extents kept, reduced;
  bool are_quads_reduced;
  Count width;
};

}  // namespace visionops::cuda
