// The card's copies of the plans' tables. Each is made when its plan first runs, and stays while that lives.
#pragma once

#include <unordered_map>

#include "addon/native/engine.h"
#include "gpu.h"

namespace visionops::cuda {

class Tables {
 public:
  // `table` is in the plan's own memory, and has whole words. It is uploaded by launches alone.
  const void* on_card(const BoundCall& bound, Gpu& gpu, std::span<const std::byte> table);

 private:
  struct Entry {
    std::weak_ptr<const Plan> plan;
    std::unique_ptr<Allocation> memory;
  };

  std::unordered_map<const void*, Entry> entries_;
};

}  // namespace visionops::cuda
