// map@1 and reduce@1, as code for an interpreter that every thread runs on four elements at a time.
//
// It is an accumulator machine: a step's result stays in registers for the next step, and only a value that
// is needed later goes to one of the thread's slots in shared memory.
#pragma once

#include "addon/native/primitives/program.h"
#include "elements.h"
#include "nests.h"

namespace visionops::cuda {

enum class Location : std::uint8_t { kAccumulator, kSlot, kConstant };

constexpr std::int16_t kNoSlot = -1;

template <typename T>
struct alignas(kVectorBytes) MapStep {
  Op op;
  // Two bits for each argument.
  std::uint8_t locations;
  std::int16_t result_slot;
  // A slot's number or a constant's bits. A load's first is the number of its operand.
  BitsOf<T> args[3];

  constexpr Location location(int arg) const { return static_cast<Location>((locations >> 2 * arg) & 3); }
};

// Sections alternate. An even one runs once for a row, and an odd one for each of its elements, which it then
// reduces. The last stores y instead. A map is a single section, on rows of one element.
struct MapSection {
  Count first_step, end_step;
  Op reduction;
  std::int16_t result_slot;
};

// A tensor, or a coordinate, whose values are its own offsets.
struct MapOperand {
  DType dtype;
  Stride lane_step;
  Stride kept[kMaxRank], reduced[kMaxRank];
};

struct MapArguments {
  const void* steps;
  const MapSection* sections;
  const MapOperand* operands;
  Count section_count;
  // The number of the operand that is y.
  Count y;
  // One of the two has quads along its innermost axis, which is `width` elements long.
  Extents kept, reduced;
  Flag are_quads_reduced;
  Count width;
  Fold fold;
  // The grid's blocks take the tasks in turn.
  Count tasks, blocks;
  // A program with more slots than shared memory holds has them here: [block][slot][thread].
  void* far_slots;
  Count slots;
  Count unused = 0;

  // Long rows are split among blocks, which takes a launch for each reduction. The last section of a launch
  // is run on a part of `part_items`, and the reductions before it are read from [reduction][part][row].
  void* partials;
  Count parts, part_items;
  Divisor launched_parts;
  Flag stores;

  void* data[kMaxSources + 1];
};

template <typename T>
struct Reduce : NestKernel<MapArguments> {
  // 64 or 128 registers. The interpreter hides the latency of its loads only behind other warps.
  static constexpr int kResidentBlocks = sizeof(T) == 4 ? 4 : 2;
};

// The same for one section, with fewer registers.
template <typename T>
struct Map : NestKernel<MapArguments> {
  static constexpr int kResidentBlocks = 4;
};

}  // namespace visionops::cuda
