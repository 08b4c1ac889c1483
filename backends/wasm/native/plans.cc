// The exports that make plans, with the checks that the addon has.
#include "addon/native/plan.h"
#include "imports.h"
#include "runtime.h"
#include "table.h"

namespace visionops {

EXPORT("readFields")
const Fields* read_fields(const double* numbers, std::size_t count, const char* words, std::size_t bytes) {
  start_new_block();
  return new Fields(Fields::decode({numbers, count}, {words, bytes}));
}

// Null past the table's end.
EXPORT("kernelId") const char* kernel_id(std::size_t line) {
  return line < wasm::kKernels.size() ? wasm::kKernels[line].id.data() : nullptr;
}

// The plan keeps nothing of `fields`.
EXPORT("plan") const Plan* plan(const Fields& fields, int line) {
  start_new_block();
  return new Plan(fields, std::make_shared<Fields>(), line, wasm::kKernels[line].prepare);
}

// Why the kernel does not serve the call, or null.
EXPORT("declined") const char* declined(const Plan& plan) {
  return plan.declined() ? plan.declined()->c_str() : nullptr;
}

// The size of the smallest buffer that holds one of its tensors.
EXPORT("extent") double extent(const Plan& plan, int position) {
  return plan.layout(plan.tensors()[position]).extent_bytes;
}

}  // namespace visionops
