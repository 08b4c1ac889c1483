// The operations of a map's or a reduce's program, and those of a scatter.
#pragma once

#include <cstdint>

namespace visionops {

// In the order of their names in program.cc. Those after kProd are the peepholes' and the schedulers' own.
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

// What a scatter's update does to the element that it lands on.
enum class Combine { kReplace, kAdd, kMul, kMin, kMax };

}  // namespace visionops
