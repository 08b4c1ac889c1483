#include "host.h"

namespace visionops::VISIONOPS_ISA {

#define KERNEL(id, prepare, run) \
  void prepare(Planner&);        \
  void run(const Call&, Host&);
#include "kernels.inc"
#undef KERNEL

constexpr Kernel<Host> kTable[] = {
#define KERNEL(id, prepare, run) {id, prepare, run},
#include "kernels.inc"
#undef KERNEL
};

// A constant, so that no code of an instruction set runs before the CPU is known to have it.
extern constinit const KernelTable kKernels = kTable;

}  // namespace visionops::VISIONOPS_ISA
