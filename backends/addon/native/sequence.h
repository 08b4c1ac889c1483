// Planned calls that run as one command, with their temporaries in one arena. Like a plan, it is checked once
// and never changes.
#pragma once

#include <cstdint>

#include "plan.h"

namespace visionops {

class Sequence {
 public:
  // A buffer's number: the given ones come first, and then the temporaries.
  using Slot = std::uint32_t;

  struct Step {
    std::shared_ptr<const Plan> plan;
    // One for each of the plan's tensors.
    std::vector<Slot> slots;
  };
  struct Temporary {
    Index offset, bytes;
  };
  // What the steps ask of a buffer that each run is given.
  struct Given {
    Index least_bytes = 0;
    bool is_written = false;
  };

  static constexpr Index kAlignment = 256, kMostGiven = 1 << 24;

  // `slots` has those of each plan in turn. Throws unless every tensor lies in its buffer, and no output
  // overlaps another tensor of its step.
  Sequence(Plan::SharedSettings settings, std::span<const std::shared_ptr<const Plan>> plans,
           std::span<const Slot> slots, Index given, std::vector<Temporary> temporaries, Index arena_bytes);

  // Those of the device that it was made for.
  const Plan::SharedSettings settings;
  const Index arena_bytes;

  // The memory that it holds, with its plans'.
  Index bytes() const { return bytes_; }
  std::span<const Step> steps() const { return steps_; }
  std::span<const Given> given() const { return given_; }
  // Null for a given buffer.
  const Temporary* temporary(Slot slot) const {
    return slot < given_.size() ? nullptr : &temporaries_[slot - given_.size()];
  }

 private:
  void add(Step step);
  bool overlap(Slot a, Slot b) const;

  std::vector<Step> steps_;
  std::vector<Given> given_;
  std::vector<Temporary> temporaries_;
  Index bytes_ = sizeof(Sequence);
};

}  // namespace visionops
