// Strided copies, fills and transposes.
#pragma once

#include "../../interface/primitives/copy.h"
#include "nests.cuh"

namespace visionops::cuda {

// Calls body<Unit>() with a type of that size, which is at most `MostBytes`.
template <int MostBytes, typename Body>
DEVICE void with_unit(Count bytes, const Body& body) {
  DEBUG_ASSERT(std::has_single_bit(bytes) && bytes <= MostBytes);
  if constexpr (MostBytes == 16) {
    if (bytes == 16) return body.template operator()<Vector<std::uint64_t, 2>>();
  }
  if (bytes == 8) return body.template operator()<Vector<std::uint64_t, 1>>();
  if (bytes == 4) return body.template operator()<Vector<std::uint32_t, 1>>();
  if (bytes == 2) return body.template operator()<Vector<std::uint16_t, 1>>();
  body.template operator()<Vector<std::uint8_t, 1>>();
}

// The unit that begins at an element.
template <typename Unit>
DEVICE Unit& unit_at(const void* data, Stride offset, Count element_bytes) {
  std::byte* first =
      static_cast<std::byte*>(const_cast<void*>(data)) + std::ptrdiff_t{offset} * element_bytes;
  expect_aligned(first, sizeof(Unit));
  return *reinterpret_cast<Unit*>(first);
}

DEVICE void run(Copy, const CopyArguments& args) {
  constexpr int kUnits = Copy::kUnitsPerThread;
  int number = 0;
  while (blockIdx.x >= args.parts[number].end_block) ++number;
  const CopyPart& part = args.parts[number];
  const Count block = blockIdx.x - (number > 0 ? args.parts[number - 1].end_block : 0);
  const Count first = block * kUnits * Copy::kThreads + threadIdx.x;

  Stride to[kUnits], from[kUnits];
  UNROLLED for (int i = 0; i < kUnits; ++i) {
    const Offsets at(part.nest, minimum(first + i * Copy::kThreads, part.nest.items - 1));
    to[i] = at[0];
    from[i] = at[1];
  }
  with_unit<kVectorBytes>(part.unit_bytes, [&]<typename Unit>() {
    Unit units[kUnits];
    UNROLLED for (int i = 0; i < kUnits; ++i) {
      if (part.from) {
        units[i] = unit_at<Unit>(part.from, from[i], args.element_bytes);
      } else {
        UNROLLED for (auto& lane : units[i].lanes) lane = args.fill;
      }
    }
    UNROLLED for (int i = 0; i < kUnits; ++i) {
      if (first + i * Copy::kThreads < part.nest.items)
        unit_at<Unit>(part.to, to[i], args.element_bytes) = units[i];
    }
  });
}

// A tile passes through shared memory, so that a warp's loads and its stores are both adjacent.
DEVICE void run(Transpose, const TransposeArguments& args) {
  constexpr Count kSide = Transpose::kSide, kWarps = Transpose::kThreads / kWarp;
  Digits block{blockIdx.x};
  const Count left = block.take(args.tiles_across) * kSide;
  const Count top = block.take(args.tiles_down) * kSide;
  const Offsets matrix(args.matrices, block.rest);
  const Count warp = threadIdx.x / kWarp;
  const Count lane = threadIdx.x % kWarp;

  with_unit<8>(args.element_bytes, [&]<typename Unit>() {
    auto& tile = *static_cast<Transpose::Tile<Unit>*>(shared_memory());
    const Unit* from = static_cast<const Unit*>(args.from) + matrix[1];
    UNROLLED for (Count i = 0; i < kSide; i += kWarps) {
      const Count row = top + lane, column = left + warp + i;
      if (row < args.rows && column < args.columns)
        tile[warp + i][lane] = (from + row)[steps(column, args.from_pitch)];
    }
    __syncthreads();
    Unit* to = static_cast<Unit*>(args.to) + matrix[0];
    UNROLLED for (Count i = 0; i < kSide; i += kWarps) {
      const Count row = top + warp + i, column = left + lane;
      if (row < args.rows && column < args.columns)
        (to + column)[steps(row, args.to_pitch)] = tile[lane][warp + i];
    }
  });
}

DEVICE void run(Upload, const UploadArguments& args) {
  if (const Count i = thread_in_grid(); i < args.count) args.to[i] = args.words[i];
}

}  // namespace visionops::cuda
