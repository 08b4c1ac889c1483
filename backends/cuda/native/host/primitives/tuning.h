// The primitives' constants. None has been tuned on a card: each comes from the reasoning beside it.
#pragma once

#include "../../interface/numbers.h"

namespace visionops::cuda {

// With 16 bytes in flight each, about what a multiprocessor's share of the fastest memory needs.
constexpr Index kBusyThreadsEach = 1024;
// The threads whose quads of float32 are a cache line.
constexpr Index kLineThreads = 8;
// Along a row a thread has this many quads, so that a multiprocessor's rows stay in L1 from pass to pass.
constexpr Index kRowQuadsPerThread = 4;
// A thread adds up no more terms than this one after the other: their rounding errors then stay below 1e-4.
constexpr Index kLongestChain = 1024;
// Splitting rows among blocks costs a launch for each reduction, which takes as long as a thread's few loads.
constexpr Index kFewestItemsPerSplit = 8;
// A window's taps are far cheaper than an interpreter's steps, so it takes more to be worth a thread.
constexpr Index kFewestTapsPerThread = 8;
// A scan's run has this many steps where it has to be short to fill the card.
constexpr Index kShortRunSteps = 32;
// With a side shorter than this, most of a transposed tile would be empty. L2 serves such copies well enough.
constexpr Index kShortestTransposedSide = 8;
// Blocks that keep their slots in global memory, on each multiprocessor. It bounds that memory.
constexpr Index kFarSlotBlocksEach = 2;

}  // namespace visionops::cuda
