// Greedy non-maximum suppression of sorted boxes. It meets only the boxes that were kept, needs no matrix of
// all overlaps, and stops at the last output or at the score's threshold.
#pragma once

#include "../../interface/primitives/select.h"
#include "arithmetic.cuh"
#include "nests.cuh"

namespace visionops::cuda {

// A box with a NaN overlaps none, since its area makes every quotient NaN.
template <typename T>
DEVICE bool overlaps(const Candidate<T>& a, const Candidate<T>& b, T threshold) {
  const T width = maximum(minimum(a.right, b.right) - maximum(a.left, b.left), 0);
  const T height = maximum(minimum(a.bottom, b.bottom) - maximum(a.top, b.top), 0);
  const T shared = times(width, height);
  // Most pairs are apart, and are spared the division.
  if (a.label != b.label || (shared == 0 && threshold >= 0)) return false;
  return shared / (a.area + b.area - shared) > threshold;
}

// Sets a bit for each lane of the warp.
DEVICE void vote(Count& mask, bool choice) {
  const Count lanes = __ballot_sync(~0u, choice);
  if (threadIdx.x % kWarp == 0) mask = lanes;
}

template <typename T>
DEVICE void run(Nms<T>, const NmsArguments& args) {
  using A = NmsArguments;
  constexpr Count kWarps = Nms<T>::kThreads / kWarp;
  auto& shared = *static_cast<Nms<T>::Shared*>(shared_memory());
  const Count warp = threadIdx.x / kWarp;
  const Count lane = threadIdx.x % kWarp;
  const Offsets problem(args.problems, blockIdx.x);
  const auto place = [&](A::Operand operand, Count i) {
    return problem[operand] + steps(i, args.steps[operand]);
  };
  const Count most = minimum(args.candidates, args.outputs);
  Candidate<T>* const kept = static_cast<Candidate<T>*>(args.kept) + std::size_t{blockIdx.x} * most;
  const T threshold = std::bit_cast<T>(static_cast<BitsOf<T>>(args.iou_threshold));
  const T least = std::bit_cast<T>(static_cast<BitsOf<T>>(args.score_threshold));

  Count count = 0;
  ROLLED for (Count first = 0; first < args.candidates && count < most; first += kWarp) {
    const Count position = minimum(first + lane, args.candidates - 1);
    const Count index = args.order[std::size_t{blockIdx.x} * args.candidates + position];
    const T score = static_cast<const T*>(args.scores)[place(A::kScores, index)];
    // NaN is sorted first, and is not the end of the admitted ones.
    if (__ballot_sync(~0u, !(score <= least)) == 0) break;
    const Count admitted =
        __ballot_sync(~0u, first + lane < args.candidates && (least != least || score > least));

    const T* box = static_cast<const T*>(args.boxes) + place(A::kBoxes, index);
    const Stride step = args.corner_step;
    Candidate<T> own{box[0], box[step], box[2 * step], box[3 * step], 0, 0};
    own.area = times(own.right - own.left, own.bottom - own.top);
    if (args.classes) own.label = args.classes[place(A::kClasses, index)];
    if (warp == 0) shared.candidates[lane] = own;
    __syncthreads();

    bool is_hidden = false;
    for (Count i = warp; i < count; i += kWarps) is_hidden |= overlaps(kept[i], own, threshold);
    vote(shared.hidden[warp], is_hidden);
    ROLLED for (Count i = warp; i < kWarp; i += kWarps) {
      vote(shared.overlaps[i], overlaps(shared.candidates[i], own, threshold));
    }
    __syncthreads();

    // Every thread works out the same survivors, best first.
    Count left = admitted;
    for (const Count hidden : shared.hidden) left &= ~hidden;
    ROLLED while (left != 0 && count < most) {
      const Count best = __ffs(left) - 1;
      if (threadIdx.x == best) {
        kept[count] = own;
        args.indices[place(A::kIndices, count)] = index;
      }
      left &= ~(shared.overlaps[best] | (1u << best));
      ++count;
    }
  }
  for (Count i = count + threadIdx.x; i < args.outputs; i += Nms<T>::kThreads)
    args.indices[place(A::kIndices, i)] = -1;
  if (threadIdx.x == 0) args.count[problem[A::kCount]] = count;
}

}  // namespace visionops::cuda
