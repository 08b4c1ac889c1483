#include "sequence.h"

#include <algorithm>

namespace visionops {

Sequence::Sequence(Plan::SharedSettings settings, std::span<const std::shared_ptr<const Plan>> plans,
                   std::span<const Slot> slots, Index given, std::vector<Temporary> temporaries,
                   Index arena_bytes)
    : settings(std::move(settings)),
      arena_bytes(arena_bytes),
      given_(given),
      temporaries_(std::move(temporaries)) {
  for (const auto& [offset, bytes] : temporaries_)
    require(offset % kAlignment == 0 && offset + bytes <= arena_bytes,
            "a temporary has no place in the arena");
  for (const auto& plan : plans) {
    const std::size_t count = plan->tensors().size();
    require(count <= slots.size(), "it has too few buffers");
    add({plan, {slots.begin(), slots.begin() + count}});
    slots = slots.subspan(count);
  }
  require(slots.empty(), "it has too many buffers");
}

void Sequence::add(Step step) {
  const Plan& plan = *step.plan;
  require(plan.settings == settings, "the plan is another device's");
  for (const Tensor& tensor : plan.tensors()) {
    const Slot slot = step.slots[tensor.position];
    const Index bytes = plan.layout(tensor).extent_bytes;
    require(slot < given_.size() + temporaries_.size(), "a buffer is unknown");
    if (temporary(slot)) {
      require(bytes <= temporary(slot)->bytes, "a buffer is too small for its tensor");
    } else {
      given_[slot].least_bytes = std::max(given_[slot].least_bytes, bytes);
      given_[slot].is_written |= plan.is_output(tensor);
    }
    if (!plan.is_output(tensor)) continue;
    require(!tensor.accumulate, "a step of a sequence cannot accumulate");
    for (Index earlier = 0; earlier < tensor.position; ++earlier)
      require(!overlap(slot, step.slots[earlier]), "an output shares its buffer");
  }
  bytes_ += plan.bytes();
  steps_.push_back(std::move(step));
}

bool Sequence::overlap(Slot a, Slot b) const {
  const Temporary* first = temporary(a);
  const Temporary* second = temporary(b);
  if (!first || !second) return a == b;
  const Index end = std::min(first->offset + first->bytes, second->offset + second->bytes);
  return std::max(first->offset, second->offset) < end;
}

}  // namespace visionops
