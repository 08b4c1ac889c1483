#include "instruction_sets.h"

#include <cstdio>
#include <utility>
#include <vector>

#include "addon/native/fault.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif
#if defined(__APPLE__)
#include <sys/sysctl.h>
#include <sys/utsname.h>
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

#if defined(__x86_64__)
// The bits of XCR0 that say that the system saves a thread's vector registers.
constexpr unsigned kYmmState = 0x06;

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// Needs OSXSAVE.
unsigned saved_state() {
  unsigned low, high;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

#if defined(__APPLE__)
// macOS sets XCR0's bits only once a thread has used AVX-512. Before 12.2, whose kernel is 21.3, it could
// lose the mask registers on returning from a signal.
bool system_saves_zmm() {
  int enabled = 0, major = 0, minor = 0;
  std::size_t size = sizeof enabled;
  utsname system;
  if (sysctlbyname("hw.optional.avx512f", &enabled, &size, nullptr, 0) != 0 || uname(&system) != 0)
    return false;
  std::sscanf(system.release, "%d.%d", &major, &minor);
  return enabled && std::pair(major, minor) >= std::pair(21, 3);
}
#else
constexpr unsigned kZmmState = 0xe6;

bool system_saves_zmm() { return has_all(saved_state(), kZmmState); }
#endif

// What this CPU runs, the best first. Each condition mirrors that build's compiler flags.
std::vector<std::string> supported() {
  unsigned unused, basic = 0, extended = 0;
  __get_cpuid(1, &unused, &unused, &basic, &unused);
  __get_cpuid_count(7, 0, &unused, &extended, &unused, &unused);
  const bool has_avx2 = has_all(basic, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C) &&
                        has_all(extended, bit_AVX2) && has_all(saved_state(), kYmmState);
  const bool has_avx512 = has_avx2 &&
                          has_all(extended, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL) &&
                          system_saves_zmm();
  if (has_avx512) return {"avx512", "avx2", "sse2"};
  if (has_avx2) return {"avx2", "sse2"};
  return {"sse2"};
}
#else
std::vector<std::string> supported() { return {"neon"}; }
#endif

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
