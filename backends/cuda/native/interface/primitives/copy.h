// The kernels that move elements without looking at them.
#pragma once

#include "nests.h"

namespace visionops::cuda {

struct CopyPart {
  void* to;
  // Null for a fill.
  const void* from;
  // Its items are units of this size: as many adjacent elements as can travel in one access.
  Count unit_bytes;
  // One past its last block.
  Count end_block;
  Nest<2> nest;
};

struct CopyArguments {
  // As many as the 4 KiB of a launch's arguments hold, in a round number.
  static constexpr int kMostParts = 8;

  Count element_bytes;
  Count unused = 0;
  // An element, repeated.
  std::uint64_t fill;
  CopyPart parts[kMostParts];
};

struct Copy : NestKernel<CopyArguments> {
  // Loads that a thread has in flight. Not tuned on a card.
  static constexpr int kUnitsPerThread = 4;
};

// `to` is adjacent along a matrix's columns, and `from` along its rows.
struct TransposeArguments {
  void* to;
  const void* from;
  Count element_bytes;
  Count rows, columns;
  Stride to_pitch, from_pitch;
  Divisor tiles_across, tiles_down;
  Nest<2> matrices;
  Count unused = 0;
};

struct Transpose : NestKernel<TransposeArguments> {
  static constexpr int kSide = kWarp;
  // A column of padding spreads each column over the banks.
  template <typename Unit>
  using Tile = Unit[kSide][kSide + 1];
  static constexpr int kSharedBytes = sizeof(Tile<std::uint64_t>);
};

// Writes a piece of a table that travels in the launch itself, so that no host memory need outlast it.
struct UploadArguments {
  static constexpr Count kMostWords = 1000;

  std::uint32_t* to;
  Count count;
  std::uint32_t words[kMostWords];
};

struct Upload : Kernel<UploadArguments> {};

}  // namespace visionops::cuda
