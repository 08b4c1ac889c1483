#include "engine.h"

namespace visionops {
namespace {

// A weight in training that serves images of several sizes can have four for y, and four for x's gradient.
constexpr std::size_t kMostPackedForms = 8;

template <typename Body>
void blaming(Buffer& buffer, const Body& body) try {
  body();
} catch (...) {
  buffer.fail(current_fault());
  throw;
}

}  // namespace

Packing BoundCall::packing(Index position, const PackingKey& key, Index bytes) const {
  const Layout& view = plan.layout(plan.tensors()[position]);
  const void* start = call.inputs[position].data;
  std::list<Contents::Packed>& forms = contents[position]->packed;
  const auto found = std::ranges::find_if(forms, [&](const Contents::Packed& form) {
    return form.kernel == plan.kernel && form.start == start && form.key == key && form.view == view &&
           form.memory.bytes() == bytes;
  });
  const bool filled = found != forms.end();
  if (filled) {
    forms.splice(forms.begin(), forms, found);
  } else {
    forms.emplace_front(plan.kernel, start, view, key, pool, bytes);
  }
  return {forms.front().memory.data(), filled};
}

std::shared_ptr<const Plan> Engine::plan(const Fields& description) const {
  const std::string id = description.text("op");
  const auto found = std::ranges::find(kernels_, id, &Preparer::id);
  if (found == kernels_.end()) refuse("it has no kernel for " + id);
  return std::make_shared<Plan>(description, settings_, found - kernels_.begin(), found->prepare);
}

void Engine::check(const Plan& plan, Buffers buffers) {
  require(plan.settings == settings_, "the plan is another device's");
  require(buffers.size() == plan.tensors().size(), "it has the wrong number of buffers");
  ++checked_calls_;
  for (const Tensor& tensor : plan.tensors()) {
    Buffer& buffer = *buffers[tensor.position];
    require(buffer.bytes >= plan.layout(tensor).extent_bytes, "a buffer is too small for its tensor");
    // A kernel would overwrite boxes or indices that it has already checked. The outputs come last.
    require(!plan.is_output(tensor) || buffer.last_call != checked_calls_, "an output shares its buffer");
    buffer.last_call = checked_calls_;
  }
}

void Engine::run(const Plan& plan, Buffers buffers) try {
  std::vector<Tensor> tensors(plan.tensors().begin(), plan.tensors().end());
  std::vector<SharedContents> held;
  held.reserve(tensors.size());
  for (Tensor& tensor : tensors) {
    Buffer& buffer = *buffers[tensor.position];
    const bool keeps_values = tensor.accumulate || tensor.bytes() != buffer.bytes;
    held.push_back(plan.is_output(tensor) ? writable(buffer, keeps_values) : contents_of(buffer));
    tensor.point_at(held.back()->memory.data());
  }
  run_bound(plan, tensors, held);
} catch (...) {
  for (const Tensor& tensor : plan.tensors()) {
    if (plan.is_output(tensor)) buffers[tensor.position]->fail(current_fault());
  }
  throw;
}

void Engine::run_bound(const Plan& plan, std::span<const Tensor> tensors,
                       std::span<const SharedContents> contents) {
  try {
    if (plan.has_work()) execute({plan, plan.call(tensors), contents, pool()});
  } catch (...) {
    // One may have been allocated and never filled.
    for (const SharedContents& values : contents) values->packed.clear();
    throw;
  }
  // Only now, since the kernel may have been using any number of them.
  for (const SharedContents& values : contents) {
    while (values->packed.size() > kMostPackedForms) values->packed.pop_back();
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
