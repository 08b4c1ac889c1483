// The map as the epilogue of a convolution or a GEMM: each block of sums passes through a program while it is
// still in cache.
#pragma once

#include "../common/tile.h"
#include "schedule.h"

namespace visionops::VISIONOPS_ISA {

struct EpiloguePlan {
  // Operand 0 is the sum; the others have one value, or one a channel.
  static EpiloguePlan read(Planner& planner, const Param& param, DType dtype, Index channels);

  bool has_program() const { return !schedule.passes.empty(); }
  // Of a plan that has no program.
  Curve curve_for(const Call& call) const;

  // A program that is a curve is not scheduled. The numbers a, b, scale and shift may come from operands.
  Curve curve = {};
  std::array<Index, 4> curve_operands = {};

  Schedule schedule = {};
  DType domain = {};
  Index channels = 0;
  // Positions among the call's inputs, from operand 1 on.
  std::span<const Index> operands = {};
};

// Calls body(context, epilogue) with one that lasts that long.
void with_epilogue(const EpiloguePlan& plan, const Call& call, Host& host,
                   void (*body)(const void*, const Epilogue&), const void* context);

// Calls body(epilogue).
template <typename Body>
void with_epilogue(const EpiloguePlan& plan, const Call& call, Host& host, const Body& body) {
  const auto run = [](const void* context, const Epilogue& epilogue) {
    (*static_cast<const Body*>(context))(epilogue);
  };
  with_epilogue(plan, call, host, run, &body);
}

}  // namespace visionops::VISIONOPS_ISA
