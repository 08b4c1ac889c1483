// Takes the place of instruction_sets.cc in a sanitized build, which has one build of the kernels. A name
// picks a kernel with that fault instead, to show that the sanitizers would see it.
#include <barrier>
#include <limits>

#include "../native/runtime/instruction_sets.h"
#include "cpu-kernels/common/work.h"

namespace visionops {

namespace VISIONOPS_ISA {
extern const KernelTable kKernels;
}

namespace {

using VISIONOPS_ISA::parallel;
using VISIONOPS_ISA::Scratch;

volatile char& byte_at(void* memory, Index at) { return static_cast<volatile char*>(memory)[at]; }
void read(void* memory, Index at) { [[maybe_unused]] const char value = byte_at(memory, at); }

// Each stands in for the temporal shift.
struct Faulty {
  Faulty(const char* name, void (*run)(const Call&, Host&))
      : name(name), kernel{"temporalShift@1", [](Planner&) {}, run} {}

  const char* name;
  Kernel<Host> kernel;
  KernelTable table{&kernel, 1};
};

const Faulty kFaulty[] = {
    {"a read within the margin",
     [](const Call& call, Host&) { read(call.inputs["x"].data, call.inputs["x"].bytes() + kCacheLine - 1); }},
    {"a read past the margin",
     [](const Call& call, Host&) { read(call.inputs["x"].data, call.inputs["x"].bytes() + kCacheLine); }},
    {"a read before the start", [](const Call& call, Host&) { read(call.inputs["x"].data, -1); }},
    {"a read past the margin of huge pages",
     [](const Call&, Host& host) { read(Scratch<char>(host, 3 << 20).data(), (3 << 20) + kCacheLine); }},
    {"a read of memory back in the pool",
     [](const Call&, Host& host) {
       char* stale = Scratch<char>(host, 1000).data();
       read(stale, 0);
     }},
    {"a write within the margin",
     [](const Call& call, Host&) { byte_at(call.outputs["y"].data, call.outputs["y"].bytes()) = 0; }},
    {"an overflow",
     [](const Call& call, Host&) {
       read(call.inputs["x"].data, (call.inputs["x"].bytes() + std::numeric_limits<Index>::max()) % 3);
     }},
    {"a race",
     [](const Call& call, Host& host) {
       std::barrier both_running(2);
       parallel(host, 2, [&](Index, int) {
         both_running.arrive_and_wait();
         for (int i = 0; i < 1000; ++i) byte_at(call.outputs["y"].data, 0) = 1;
       });
     }},
};

}  // namespace

InstructionSet choose_instruction_set(const std::string& name) {
  for (const Faulty& faulty : kFaulty) {
    if (name == faulty.name) return {faulty.name, faulty.table};
  }
  return {"sanitized", VISIONOPS_ISA::kKernels};
}

}  // namespace visionops
