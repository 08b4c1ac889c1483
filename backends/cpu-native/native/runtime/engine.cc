#include "engine.h"

#include <cstring>

namespace visionops {
namespace {

// A weight in training has two: one for y, and one for x's gradient.
constexpr std::size_t kMostPackedForms = 4;

}  // namespace

void Engine::check(const Plan& plan, std::span<const std::shared_ptr<Buffer>> buffers) {
  if (buffers.size() != plan.operands.size()) require(false, "it has the wrong number of buffers");
  for (const Plan::Operand& operand : plan.operands) {
    if (buffers[operand.position]->bytes != operand.tensor.bytes)
      require(false, "a buffer has the wrong size");
  }
}

void Engine::run(const Plan& plan, std::span<const std::shared_ptr<Buffer>> buffers) {
  try {
    Call call{plan.params, {}, {}};
    std::vector<std::shared_ptr<Contents>> held;
    held.reserve(plan.operands.size());
    bool has_work = false;
    weight_ = nullptr;
    for (const auto& [slot, is_output, position, planned] : plan.operands) {
      Buffer& buffer = *buffers[position];
      Contents& contents =
          *held.emplace_back(is_output ? writable(buffer, planned.accumulate) : contents_of(buffer));
      Tensors& side = is_output ? call.out : call.in;
      Tensor& tensor = side.*slot = planned;
      if (tensor.bytes > 0) tensor.data = contents.memory.data();
      if (&tensor == &call.in.weight) weight_ = &contents;
      has_work |= is_output && tensor;
    }

    fault_.reset();
    if (has_work) instruction_set.run(call, *this);
    for (const auto& contents : held) check_guards(contents->memory);
    if (weight_) {
      for (const Contents::Packed& packed : weight_->packed) check_guards(packed.memory);
      // One may have been allocated and never filled.
      if (fault_) weight_->packed.clear();
    }
    if (fault_) throw *fault_;
  } catch (...) {
    for (const Plan::Operand& operand : plan.operands) {
      if (operand.is_output) buffers[operand.position]->fail(current_fault());
    }
    throw;
  }
}

void Engine::clear(Buffer& buffer) {
  try {
    std::memset(writable(buffer, false)->memory.data(), 0, buffer.bytes);
  } catch (...) {
    buffer.fail(current_fault());
    throw;
  }
}

const std::shared_ptr<Contents>& Engine::contents_of(Buffer& buffer) {
  if (buffer.fault) throw *buffer.fault;
  if (!buffer.contents) clear(buffer);
  return buffer.contents;
}

std::shared_ptr<Contents> Engine::writable(Buffer& buffer, bool keep_values) {
  if (keep_values) contents_of(buffer);
  if (buffer.contents.use_count() == 1) {
    // Pairs with the release by the thread that dropped the last other reference.
    std::atomic_thread_fence(std::memory_order_acquire);
    buffer.contents->packed.clear();
    return buffer.contents;
  }
  auto fresh = std::make_shared<Contents>(pool, buffer.bytes);
  if (keep_values) std::memcpy(fresh->memory.data(), buffer.contents->memory.data(), buffer.bytes);
  buffer.assign(fresh);
  return fresh;
}

void Engine::check_guards(const Allocation& memory) {
  if (!memory.guards_intact()) fault_.emplace("DEVICE_LOST", "a kernel wrote outside its memory");
}

void Engine::parallel(Index tasks, Task task, const void* context) {
  if (!fault_) workers.run(tasks, task, context);
}

void* Engine::borrow(Index bytes) try {
  return fault_ ? nullptr : scratch_.emplace_front(pool, bytes).data();
} catch (...) {
  fault_ = current_fault();
  return nullptr;
}

void Engine::give_back(void* scratch) {
  const auto found = std::ranges::find(scratch_, scratch, &Allocation::data);
  if (found == scratch_.end()) return;
  check_guards(*found);
  scratch_.erase(found);
}

Host::Packing Engine::packing(const PackingKey& key, Index bytes) try {
  auto& forms = weight_->packed;
  const auto found = std::ranges::find(forms, key, &Contents::Packed::key);
  const bool filled = found != forms.end();
  if (filled) {
    forms.splice(forms.begin(), forms, found);
  } else {
    if (forms.size() == kMostPackedForms) forms.pop_back();
    forms.emplace_front(key, pool, bytes);
  }
  return {forms.front().memory.data(), filled};
} catch (...) {
  fault_ = current_fault();
  return {nullptr, false};
}

}  // namespace visionops
