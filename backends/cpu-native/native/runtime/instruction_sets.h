#pragma once

#include <string>

#include "cpu-kernels/host.h"

namespace visionops {

struct InstructionSet {
  const char* name;
  const KernelTable& kernels;
};

// The named build of the kernels, or with no name the best one for this CPU. Throws BACKEND_UNAVAILABLE.
InstructionSet choose_instruction_set(const std::string& name);

}  // namespace visionops
