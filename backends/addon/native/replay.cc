// The engine's methods for sequences.
#include "engine.h"

namespace visionops {

void Engine::check(const Sequence& sequence, Buffers buffers) {
  require(sequence.settings == settings_, "the sequence is another device's");
  require(buffers.size() == sequence.given().size(), "it has the wrong number of buffers");
  ++checked_calls_;
  for (const bool written : {false, true}) {
    for (std::size_t slot = 0; slot < buffers.size(); ++slot) {
      const Sequence::Given& given = sequence.given()[slot];
      Buffer& buffer = *buffers[slot];
      if (given.is_written != written) continue;
      require(buffer.bytes >= given.least_bytes, "a buffer is too small for its tensor");
      require(!written || buffer.last_call != checked_calls_, "an output shares its buffer");
      buffer.last_call = checked_calls_;
    }
  }
}

void Engine::replay(const Sequence& sequence, Buffers buffers, const std::function<bool()>& goes_on) {
  const auto fail_outputs = [&](const Fault& fault) {
    for (std::size_t slot = 0; slot < buffers.size(); ++slot) {
      if (sequence.given()[slot].is_written) buffers[slot]->fail(fault);
    }
  };
  std::vector<SharedContents> given;
  try {
    given.reserve(buffers.size());
    for (std::size_t slot = 0; slot < buffers.size(); ++slot) {
      Buffer& buffer = *buffers[slot];
      given.push_back(sequence.given()[slot].is_written ? writable(buffer, false) : contents_of(buffer));
    }
    // Taken from the pool for each run, so that all sequences work in the same warm memory.
    const auto arena = std::make_shared<Contents>(pool(), sequence.arena_bytes);

    std::vector<Tensor> tensors;
    std::vector<SharedContents> held;
    submit(sequence, [&] {
      for (const auto& [plan, slots] : sequence.steps()) {
        if (!goes_on()) return fail_outputs({"DISPOSED", "the call was cancelled"});
        tensors.assign(plan->tensors().begin(), plan->tensors().end());
        held.clear();
        for (Tensor& tensor : tensors) {
          const Sequence::Slot slot = slots[tensor.position];
          const Sequence::Temporary* temporary = sequence.temporary(slot);
          held.push_back(temporary ? arena : given[slot]);
          if (plan->is_output(tensor)) held.back()->packed.clear();
          tensor.point_at(held.back()->memory.data() + (temporary ? temporary->offset : 0));
        }
        run_bound(*plan, tensors, held);
        arena->packed.clear();
      }
    });
  } catch (...) {
    // The work that was to fill one may have been dropped.
    for (const SharedContents& values : given) values->packed.clear();
    fail_outputs(current_fault());
    throw;
  }
}

}  // namespace visionops
