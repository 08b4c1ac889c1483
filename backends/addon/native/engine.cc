#include "engine.h"

namespace visionops {
namespace {

// A weight in training has two: one for y, and one for x's gradient.
constexpr std::size_t kMostPackedForms = 4;

template <typename Body>
void blaming(Buffer& buffer, const Body& body) try {
  body();
} catch (...) {
  buffer.fail(current_fault());
  throw;
}

}  // namespace

Packing Contents::packing(const PackingKey& key, Pool& pool, Index bytes) {
  const auto found = std::ranges::find(packed, key, &Packed::key);
  const bool filled = found != packed.end();
  if (filled) {
    packed.splice(packed.begin(), packed, found);
  } else {
    if (packed.size() == kMostPackedForms) packed.pop_back();
    packed.emplace_front(key, pool, bytes);
  }
  return {packed.front().memory.data(), filled};
}

void Engine::check(const Plan& plan, Buffers buffers) {
  if (buffers.size() != plan.operands.size()) require(false, "it has the wrong number of buffers");
  for (const Plan::Operand& operand : plan.operands) {
    if (buffers[operand.position]->bytes != operand.tensor.bytes)
      require(false, "a buffer has the wrong size");
    // A kernel would overwrite boxes or offsets that it has already checked.
    const auto shares = [&](const Plan::Operand& other) {
      return &other != &operand && buffers[other.position] == buffers[operand.position];
    };
    if (operand.is_output && std::ranges::any_of(plan.operands, shares))
      require(false, "an output shares its buffer");
  }
}

void Engine::run(const Plan& plan, Buffers buffers) {
  std::vector<SharedContents> held;
  Contents* weight = nullptr;
  try {
    Call call{plan.params, {}, {}};
    held.reserve(plan.operands.size());
    bool has_work = false;
    for (const auto& [slot, is_output, position, planned] : plan.operands) {
      Buffer& buffer = *buffers[position];
      Contents& contents =
          *held.emplace_back(is_output ? writable(buffer, planned.accumulate) : contents_of(buffer));
      Tensors& side = is_output ? call.out : call.in;
      Tensor& tensor = side.*slot = planned;
      if (tensor.bytes > 0) tensor.data = contents.memory.data();
      if (&tensor == &call.in.weight) weight = &contents;
      has_work |= is_output && tensor;
    }
    if (has_work) execute(call, held, weight);
  } catch (...) {
    // One may have been allocated and never filled.
    if (weight) weight->packed.clear();
    for (const Plan::Operand& operand : plan.operands) {
      if (operand.is_output) buffers[operand.position]->fail(current_fault());
    }
    throw;
  }
}

void Engine::write(Buffer& buffer, SharedContents on_host) {
  // The old values go first, so that their memory can take the new ones.
  buffer.contents.reset();
  blaming(buffer, [&] { buffer.assign(upload(std::move(on_host))); });
}

void Engine::clear(Buffer& buffer) {
  blaming(buffer, [&] { fill_with_zeros(writable(buffer, false)->memory); });
}

const Engine::SharedContents& Engine::contents_of(Buffer& buffer) {
  if (buffer.fault) throw *buffer.fault;
  if (!buffer.contents) clear(buffer);
  return buffer.contents;
}

Engine::SharedContents Engine::writable(Buffer& buffer, bool keep_values) {
  if (keep_values) contents_of(buffer);
  if (buffer.contents.use_count() == 1) {
    // Pairs with the release by the thread that dropped the last other reference.
    std::atomic_thread_fence(std::memory_order_acquire);
    buffer.contents->packed.clear();
    return buffer.contents;
  }
  auto fresh = std::make_shared<Contents>(pool(), buffer.bytes);
  if (keep_values) copy(buffer.contents->memory, fresh->memory);
  buffer.assign(fresh);
  return fresh;
}

}  // namespace visionops
