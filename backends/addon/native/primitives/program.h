// A map's or a reduce's program: checked, and with its usual idioms joined into single instructions.
#pragma once

#include <cmath>

#include "../planner.h"
#include "op.h"

namespace visionops {

constexpr Index kMaxOperands = 32, kMaxInstructions = 512;
// After the operands come the coordinates along each axis.
constexpr int kMaxSources = kMaxOperands + kMaxRank;

struct Instruction {
  Op op;
  int arity;
  std::int16_t args[3];
  double value;
};

// Every program's code begins with these, for the peepholes to use.
enum KnownNumber : std::int16_t { kLowest, kHighest, kOne, kHalf, kSixth, kKnownNumbers };
constexpr double kNumbers[] = {-HUGE_VAL, HUGE_VAL, 1, 0.5, 1.0 / 6};

struct Program {
  // Of use only if the planner is still ok. It may read `operands` operands, and coordinates below `rank`.
  static Program read(Planner& planner, const Param& param, Index operands, Index rank);

  DType domain;
  std::span<Instruction> code;
  bool has_reductions = false;
  bool has_costly_elements = false;
  // Whether the result is made of reductions and constants alone.
  bool is_per_row = false;
};

}  // namespace visionops
