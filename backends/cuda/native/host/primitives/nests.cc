#include "nests.h"

namespace visionops::cuda {

Strides dense_strides(std::span<const Index> shape) {
  Strides strides{};
  for (Index axis = std::ssize(shape) - 1, inner = 1; axis >= 0; --axis) {
    strides[axis] = inner;
    inner *= shape[axis];
  }
  return strides;
}

Index threads_to_fill(const Job& job) { return kBusyThreadsEach * job.gpu.card().processors; }

Fold fold_for(const Job& job, Index rows, Index length, bool are_rows_adjacent, Index fewest_items) {
  const auto log_line = [](Index items) -> Count {
    return std::bit_width(static_cast<Count>(std::clamp<Index>(items, 1, kLineThreads) - 1));
  };
  Fold fold = are_rows_adjacent ? Fold{log_line(rows), 0} : Fold{0, log_line(length)};
  const Index most_items = are_rows_adjacent ? kLongestChain : std::max(kRowQuadsPerThread, fewest_items);
  for (; fold.stride() * fold.size() < kBlockThreads; ++fold.log_size) {
    const Index items = ceil_div(length, fold.size());
    const bool is_idle = rows * fold.size() < threads_to_fill(job);
    if (items <= most_items && !(is_idle && items >= 2 * fewest_items)) break;
  }
  return fold;
}

}  // namespace visionops::cuda
