#include "instruction_sets.h"

#include <vector>

#include "addon/native/fault.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace visionops {

// clang-format off
namespace avx512 { RunKernel run; }
namespace avx2 { RunKernel run; }
namespace sse2 { RunKernel run; }
namespace neon { RunKernel run; }
// clang-format on

namespace {

// The best first. Each condition mirrors that build's compiler flags.
std::vector<InstructionSet> supported() {
#if defined(__x86_64__)
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  __get_cpuid(1, &eax, &ebx, &ecx, &edx);
  __builtin_cpu_init();
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && (ecx & bit_F16C);
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vl");
  std::vector<InstructionSet> sets;
  if (has_avx512) sets.push_back({"avx512", avx512::run});
  if (has_avx2) sets.push_back({"avx2", avx2::run});
  sets.push_back({"sse2", sse2::run});
  return sets;
#else
  return {{"neon", neon::run}};
#endif
}

}  // namespace

InstructionSet choose_instruction_set(const std::string& name) {
  std::string names;
  for (const InstructionSet& set : supported()) {
    if (name.empty() || name == set.name) return set;
    names += (names.empty() ? "" : ", ") + std::string(set.name);
  }
  throw Fault("BACKEND_UNAVAILABLE", "VISIONOPS_CPU_ISA asks for '" + name + "', but this CPU runs " + names);
}

}  // namespace visionops
