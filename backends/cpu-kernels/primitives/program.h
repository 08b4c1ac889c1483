// A map's or a reduce's program, scheduled for an interpreter that runs each instruction over a whole tile.
//
// A value is either one number for each element of the tile, or, if it is made of reductions and constants
// alone, one for each of the tile's rows. The program runs in passes. Each computes the row values that have
// become known, and then goes over the elements for the next reductions or for the result.
#pragma once

#include "operands.h"

namespace visionops::VISIONOPS_ISA {

constexpr Index kMaxOperands = 32, kMaxInstructions = 512;
// After the operands come the coordinates along each axis.
constexpr int kMaxSources = kMaxOperands + kMaxRank;

// In the order of their names in program.cc. Those after kProd are the scheduler's own.
enum class Op : std::uint8_t {
  // clang-format off
  kOperand, kCoordinate, kConstant,
  kSqrt, kExp, kExpm1, kLog, kLog1p, kSin, kCos, kTanh, kErf, kSigmoid,
  kNeg, kAbs, kFloor, kCeil, kRound, kTrunc,
  kAdd, kSub, kMul, kDiv, kRem, kPow, kMin, kMax, kEq, kLt, kLe,
  kSelect,
  kSum, kAmin, kAmax, kProd,
  // clang-format on
  kSumOfSquares,
  kMulAdd,  // with both roundings, so that joining the two changes no bit
  kClamp,   // between constants
  // These are the curves of the same names.
  kLeaky,
  kHardSigmoid,
  kHardSwish,
  kElu,
  kSilu,
  kGelu,
  kSpread,  // gives each element its row's value
};

constexpr bool is_reduction(Op op) { return op >= Op::kSum && op <= Op::kSumOfSquares; }

// These take many times as long as an addition, and need floats.
constexpr bool is_costly(Op op) {
  return (op >= Op::kSqrt && op <= Op::kSigmoid) || (op >= Op::kElu && op <= Op::kGelu);
}

struct Step {
  Op op;
  // Numbers of values. A load's first is that of its source.
  std::int16_t result, args[3];
  // Where the result is stored: among the tiles, or for a reduction and a row's step among the rows. A
  // reduction has two, the second for what its sum has lost in rounding.
  std::int16_t slot;
};

struct Pass {
  std::span<const Step> of_rows, of_elements;
};

struct Constant {
  alignas(8) std::byte number[8];
  Index value;
};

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

struct Schedule {
  // `resident` says that a tile holds its rows whole, so that what one pass computes is there for the next.
  static Schedule of(Planner& planner, const Program& program, bool resident);

  std::span<const Constant> constants;
  std::span<const Pass> passes;
  Index values = 0, tile_slots = 0, row_slots = 0;
  // The value that is the result. With `is_per_row` it is a row value.
  Index result = 0;
  bool is_per_row = false;
};

}  // namespace visionops::VISIONOPS_ISA
