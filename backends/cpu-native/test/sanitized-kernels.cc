// Takes the place of instruction_sets.cc in a sanitized build, which has one build of the kernels. A name
// picks a kernel with that fault instead, to show that the sanitizers would see it.
#include <barrier>
#include <limits>

#include "../native/runtime/instruction_sets.h"
#include "cpu-kernels/common/work.h"
#include "cpu-kernels/operators.h"

namespace visionops {
namespace {

using VISIONOPS_ISA::parallel;
using VISIONOPS_ISA::Scratch;

volatile char& byte_at(void* memory, Index at) { return static_cast<volatile char*>(memory)[at]; }
void read(void* memory, Index at) { [[maybe_unused]] const char value = byte_at(memory, at); }

const InstructionSet kFaulty[] = {
    {"a read within the margin",
     [](const Call& call, Host&) { read(call.in.x.data, call.in.x.bytes + kCacheLine - 1); }},
    {"a read past the margin",
     [](const Call& call, Host&) { read(call.in.x.data, call.in.x.bytes + kCacheLine); }},
    {"a read before the start", [](const Call& call, Host&) { read(call.in.x.data, -1); }},
    {"a read past the margin of huge pages",
     [](const Call&, Host& host) { read(Scratch<char>(host, 3 << 20).data(), (3 << 20) + kCacheLine); }},
    {"a read of memory back in the pool",
     [](const Call&, Host& host) {
       char* stale = Scratch<char>(host, 1000).data();
       read(stale, 0);
     }},
    {"a write within the margin",
     [](const Call& call, Host&) { byte_at(call.out.y.data, call.out.y.bytes) = 0; }},
    {"an overflow",
     [](const Call& call, Host&) {
       read(call.in.x.data, (call.in.x.bytes + std::numeric_limits<Index>::max()) % 3);
     }},
    {"a race",
     [](const Call& call, Host& host) {
       std::barrier both_running(2);
       parallel(host, 2, [&](Index, int) {
         both_running.arrive_and_wait();
         for (int i = 0; i < 1000; ++i) byte_at(call.out.y.data, 0) = 1;
       });
     }},
};

}  // namespace

InstructionSet choose_instruction_set(const std::string& name) {
  for (const InstructionSet& faulty : kFaulty) {
    if (name == faulty.name) return faulty;
  }
  return {"sanitized", VISIONOPS_ISA::run};
}

}  // namespace visionops
