// A call whose numbers have been checked again, so that no description can take a kernel out of bounds.
#pragma once

#include <vector>

#include "fields.h"

namespace visionops {

struct Plan {
  // One of the buffers that a run is given.
  struct Operand {
    Tensor Tensors::*slot;
    bool is_output;
    // Among the run's buffers.
    Index position;
    // With no data yet.
    Tensor tensor;
  };

  // Throws unless the fields describe a valid call.
  explicit Plan(const Fields& fields);

  Params params{};
  std::vector<Operand> operands;
};

}  // namespace visionops
