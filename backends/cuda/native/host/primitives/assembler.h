// Turns a program into the interpreter's sections and steps.
#pragma once

#include "../../interface/primitives/map.h"

namespace visionops::cuda {

struct MapCode {
  // `sources` numbers the operands, and y follows them. With `accumulates`, y is added to the result.
  static MapCode assemble(Planner& planner, const Program& program, std::span<const std::int16_t> sources,
                          bool accumulates);

  DType domain;
  // MapSteps of the domain.
  std::span<const std::byte> steps;
  std::span<const MapSection> sections;
  Count slots;
};

}  // namespace visionops::cuda
