// topk@1 and nms@1.
#pragma once

#include "addon/native/primitives/ranking.h"
#include "nests.h"

namespace visionops::cuda {

// Each line as sorted runs: [line][run][length]. The worst possible entry fills up short ones.
struct SortedRuns {
  void* entries;
  Divisor runs, length;
};

struct TopkArguments {
  enum Operand { kY, kX };

  const void* x;
  std::int64_t* y;
  Flag is_float, largest;
  Nest<2> lines;
  Count length;
  Stride y_step, x_step;
  // Of the runs that are sorted, before they are cut to k.
  Count log_run;
  // The last launch has one run for a line, and writes its indices to y instead.
  SortedRuns from, to;
};

// A bitonic sort of each run in shared memory. T is the integer of x's size.
template <typename T>
struct SortRuns : NestKernel<TopkArguments> {
  // What 48 KiB hold of the wider entries, in a power of two.
  static constexpr Count kEntries = 2048;
  static constexpr int kSharedBytes = kEntries * sizeof(Ranked<T>);
};

// Merges neighbouring runs. Each entry finds its rank in the other run by bisection.
template <typename T>
struct MergeRuns : NestKernel<TopkArguments> {};

template <typename T>
struct Candidate {
  T left, top, right, bottom, area;
  std::int64_t label;
};

struct NmsArguments {
  enum Operand { kIndices, kCount, kBoxes, kScores, kClasses };

  const void *boxes, *scores;
  const std::int64_t* classes;
  std::int64_t *indices, *count;
  Nest<5> problems;
  // From one box to the next, or one kept index.
  Stride steps[5];
  Stride corner_step;
  Count candidates, outputs;
  // The bits of two numbers of the boxes' type.
  std::uint64_t iou_threshold, score_threshold;
  // [problem][candidate], the best first.
  const std::int64_t* order;
  // [problem][the lesser of candidates and outputs]
  void* kept;
};

// A block takes a problem's candidates 32 at a time, one in each lane. Its warps share the kept boxes.
template <typename T>
struct Nms : NestKernel<NmsArguments, 16 * kWarp> {
  struct Shared {
    Candidate<T> candidates[kWarp];
    // Masks of lanes: those that each candidate overlaps, and those that each warp's kept boxes do.
    Count overlaps[kWarp], hidden[kThreads / kWarp];
  };
  static constexpr int kSharedBytes = sizeof(Shared);
};

}  // namespace visionops::cuda
