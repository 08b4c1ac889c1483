// Top-k by merge sort, in which every run is cut to k. An entry holds its index, so no two are equal.
#pragma once

#include "../../interface/primitives/select.h"
#include "nests.cuh"

namespace visionops::cuda {

template <typename T>
DEVICE Ranked<T> worst_entry() {
  constexpr auto kLast = ~typename Ranked<T>::Key{};
  return {kLast, kLast};
}

template <typename T>
DEVICE Ranked<T> entry_at(const TopkArguments& args, Count line, Count position) {
  using Float = std::conditional_t<sizeof(T) == 4, float, double>;
  if (position >= args.length) return worst_entry<T>();
  const Stride offset = Offsets(args.lines, line)[TopkArguments::kX] + steps(position, args.x_step);
  const T bits = static_cast<const T*>(args.x)[offset];
  return {position, args.is_float ? Ranked<Float>::key_of(std::bit_cast<Float>(bits), args.largest)
                                  : Ranked<T>::key_of(bits, args.largest)};
}

// `run` is counted through all lines.
template <typename T>
DEVICE void put_entry(const TopkArguments& args, Count run, Count rank, const Ranked<T>& entry) {
  if (rank >= args.to.length) return;
  if (args.to.runs > 1) {
    static_cast<Ranked<T>*>(args.to.entries)[std::size_t{run} * args.to.length + rank] = entry;
  } else {
    DEBUG_ASSERT(entry.index < args.length);
    args.y[Offsets(args.lines, run)[TopkArguments::kY] + steps(rank, args.y_step)] = entry.index;
  }
}

// Short runs share a block.
template <typename T>
DEVICE void run(SortRuns<T>, const TopkArguments& args) {
  using K = SortRuns<T>;
  const Count length = 1u << args.log_run;
  DEBUG_ASSERT(length <= K::kEntries && Index{length} * args.to.runs >= args.length);
  auto* entries = static_cast<Ranked<T>*>(shared_memory());
  const Count first_run = blockIdx.x * (K::kEntries >> args.log_run);
  const Count count =
      minimum(args.lines.items * args.to.runs - first_run, K::kEntries >> args.log_run) * length;

  ROLLED for (Count i = threadIdx.x; i < count; i += K::kThreads) {
    const auto [line, run] = args.to.runs.divide(first_run + (i >> args.log_run));
    entries[i] = entry_at<T>(args, line, run * length + (i & (length - 1)));
  }
  // A merge's first stage pairs mirrored entries, so that every comparison sorts upwards.
  ROLLED for (Count merged = 2; merged <= length; merged *= 2) {
    ROLLED for (Count apart = merged / 2; apart > 0; apart /= 2) {
      __syncthreads();
      ROLLED for (Count pair = threadIdx.x; pair < count / 2; pair += K::kThreads) {
        const Count low = 2 * pair - (pair & (apart - 1));
        const Count high = low ^ (2 * apart == merged ? merged - 1 : apart);
        const Ranked<T> a = entries[low], b = entries[high];
        if (b < a) {
          entries[low] = b;
          entries[high] = a;
        }
      }
    }
  }
  __syncthreads();
  ROLLED for (Count i = threadIdx.x; i < count; i += K::kThreads) {
    put_entry(args, first_run + (i >> args.log_run), i & (length - 1), entries[i]);
  }
}

template <typename T>
DEVICE void run(MergeRuns<T>, const TopkArguments& args) {
  DEBUG_ASSERT(args.to.runs == ceil_div<Count>(args.from.runs, 2));
  const Count length = args.from.length;
  const auto [half, rank] = args.from.length.divide(thread_in_grid());
  const auto [line, pair] = args.to.runs.divide(half / 2);
  if (line >= args.lines.items) return;
  const Count own = 2 * pair + half % 2;
  // An odd run out is merged with a run of the worst entries.
  const auto entry_of = [&](Count run, Count i) {
    if (run >= args.from.runs) return worst_entry<T>();
    return static_cast<const Ranked<T>*>(
        args.from.entries)[(std::size_t{line} * args.from.runs + run) * length + i];
  };

  // Only the fillers are equal, and of those the first run's come first.
  const Ranked<T> entry = entry_of(own, rank);
  Count low = 0, high = length;
  ROLLED while (low < high) {
    const Count middle = (low + high) / 2;
    const Ranked<T> other = entry_of(own ^ 1, middle);
    if (own % 2 == 0 ? other < entry : !(entry < other)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  put_entry(args, half / 2, rank + low, entry);
}

}  // namespace visionops::cuda
