#pragma once

#include "cpu-kernels/host.h"

namespace visionops::wasm {

extern const KernelTable kKernels;

}  // namespace visionops::wasm
