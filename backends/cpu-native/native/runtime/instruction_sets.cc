#include "instruction_sets.h"

#include <vector>

#include "addon/native/fault.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace visionops {

// clang-format off
namespace avx512 { extern const KernelTable kKernels; }
namespace avx2 { extern const KernelTable kKernels; }
namespace sse2 { extern const KernelTable kKernels; }
namespace neon { extern const KernelTable kKernels; }
// clang-format on

namespace {

const InstructionSet kBuilt[] = {
#ifdef VISIONOPS_HAS_AVX512
    {"avx512", avx512::kKernels},
#endif
#ifdef VISIONOPS_HAS_AVX2
    {"avx2", avx2::kKernels},
#endif
#ifdef VISIONOPS_HAS_SSE2
    {"sse2", sse2::kKernels},
#endif
#ifdef VISIONOPS_HAS_NEON
    {"neon", neon::kKernels},
#endif
};

// What this CPU runs, the best first. Each condition mirrors that build's compiler flags.
std::vector<std::string> supported() {
#if defined(__x86_64__)
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  __get_cpuid(1, &eax, &ebx, &ecx, &edx);
  __builtin_cpu_init();
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && (ecx & bit_F16C);
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vl");
  if (has_avx512) return {"avx512", "avx2", "sse2"};
  if (has_avx2) return {"avx2", "sse2"};
  return {"sse2"};
#else
  return {"neon"};
#endif
}

}  // namespace

InstructionSet choose_instruction_set(const std::string& name) {
  std::string runs, missing;
  for (const std::string& candidate : supported()) {
    runs += (runs.empty() ? "" : ", ") + candidate;
    if (!name.empty() && name != candidate) continue;
    for (const InstructionSet& set : kBuilt) {
      if (candidate == set.name) return set;
    }
    if (missing.empty()) missing = candidate;
  }
  if (missing.empty())
    throw Fault("BACKEND_UNAVAILABLE",
                "VISIONOPS_CPU_ISA asks for '" + name + "', but this CPU runs " + runs);
  throw Fault("BACKEND_UNAVAILABLE", "this binary was built without the " + missing +
                                         " kernels. Build it again with VISIONOPS_CPU_ISAS=all");
}

}  // namespace visionops
