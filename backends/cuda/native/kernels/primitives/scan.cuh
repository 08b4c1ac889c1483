// Running sums. Integers are unsigned here, so that they wrap.
#pragma once

#include "../../interface/primitives/scan.h"
#include "nests.cuh"

namespace visionops::cuda {

// Gives the sum over all lanes, and leaves in `value` that up to this one.
template <typename T>
DEVICE T scan_warp(T& value) {
  T total = value;
  UNROLLED for (Count apart = 1; apart < kWarp; apart *= 2) {
    const T other = __shfl_xor_sync(~0u, total, apart);
    if (threadIdx.x & apart) value += other;
    total += other;
  }
  return total;
}

template <typename T>
DEVICE void run(Scan<T>, const ScanArguments& args) {
  // Loads that a thread has in flight. x may be y, so the compiler would keep each behind the last store.
  constexpr Count kBatch = 4;
  const Count width = args.by_warps ? kWarp : 1;
  const Count lane = threadIdx.x & (width - 1);
  const Count task =
      args.by_warps ? blockIdx.x * (Scan<T>::kThreads / kWarp) + threadIdx.x / kWarp : thread_in_grid();
  if (task >= args.runs * args.line_count) return;
  const auto [slow, fast] = (args.by_warps ? args.runs : args.line_count).divide(task);
  const Count run = args.by_warps ? fast : slow;
  const Offsets line(args.lines, args.by_warps ? slow : fast);
  const T* x = static_cast<const T*>(args.x) + line[ScanArguments::kX];
  T* const y = static_cast<T*>(args.y);
  T* const totals = static_cast<T*>(args.totals);

  const Count end = minimum((run + 1) * args.run, args.length);
  T carry = y && run > 0 ? totals[task - (args.by_warps ? 1 : Count{args.line_count})] : 0;
  ROLLED for (Count first = run * args.run; first < end; first += kBatch * width) {
    Vector<T, kBatch> values;
    UNROLLED for (Count i = 0; i < kBatch; ++i) {
      const Count position = first + i * width + lane;
      values[i] = position < end ? x[steps(position, args.x_step)] : 0;
    }
    UNROLLED for (Count i = 0; i < kBatch; ++i) {
      const Count position = first + i * width + lane;
      const T total = args.by_warps ? scan_warp(values[i]) : values[i];
      if (y && position < end) y[line[ScanArguments::kY] + steps(position, args.y_step)] = carry + values[i];
      carry += total;
    }
  }
  if (!y && lane == 0) totals[task] = carry;
}

}  // namespace visionops::cuda
