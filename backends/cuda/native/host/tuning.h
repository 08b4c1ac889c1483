// The constants by which the host chooses kernels, tiles and splits. None has been tuned on a card: each
// comes from the reasoning beside it. Those that split a sum also fix its order, and so its last bits.
#pragma once

#include "../interface/numbers.h"

namespace visionops::cuda {

// The narrowest GEMM tile has 32 outputs, and a direct kernel should do about a quarter of its work in the
// same time.
constexpr Index kMaxDirectOutputs = 8;
// The direct weight gradient has a thread for each pair of channels, and so serves only the smallest groups.
constexpr Index kMaxDirectGradientOutputs = 4;
constexpr Index kMaxDirectGradientPairs = 32;
// With more inputs to a group, the threads of a direct kernel's warp would each read a cache line of their
// own.
constexpr Index kMaxInterleavedInputs = 8;
// The threads that share a pixel in a vectorised depthwise kernel. Their 8 vectors are a cache line.
constexpr Count kDepthwiseGroupSize = 8;

// An element that a GEMM tile loads costs about as much as this many multiply-adds.
constexpr double kLoadCost = 32;
// A block that has a multiprocessor to itself leaves it idle at every barrier, and so takes this much longer.
constexpr double kLoneBlockCost = 2;
// Split-K aims for this many blocks on each multiprocessor, which is as many as the largest tile has
// resident.
constexpr Index kSplitKBlocksEach = 2;
// A split is worth a block of its own from this many K tiles on: a few times the pipeline's stages.
constexpr Index kMinKTilesPerSplit = 8;

// Sums over pixels aim for this many blocks on each multiprocessor: two waves of the usual three.
constexpr Index kSumBlocksEach = 6;
// The pixels that make a thread worth its share of the block's reduction.
constexpr Index kMinPixelsPerThread = 16;
// Longer runs of pixels are cut to bound their rounding error, unless that takes more than these blocks.
constexpr Index kMaxRunPixels = 1 << 15;
constexpr Index kMaxSumBlocks = 1 << 12;

// A deformable layer in float16 goes through the tensor cores from this many channels to an offset and a
// group, and this many outputs. They fill a vector and a fragment; and the samples' rounding errors then
// average out.
constexpr Index kMinTensorCoreSegment = 8;
constexpr Index kMinTensorCoreOutputs = 16;
// Of a deformable layer's column matrix at a time: about what L2 holds on a large card.
constexpr Index kColumnBytes = 32 << 20;
// The threads that share a sample in col2im. Their 8 vectors are a cache line.
constexpr Count kCol2imGroupSize = 8;

// An ROI kernel reads a plane's scattered values for about this many times the cost of copying one.
constexpr Index kGatherCost = 16;

// Fewer launches than this cost less than a graph's one does.
constexpr std::size_t kMinGraphLaunches = 3;
// Enough for a few dozen models that are each in several pieces.
constexpr std::size_t kMostGraphs = 256;

}  // namespace visionops::cuda
