// scan@1, by reduce-then-scan: lines are cut into runs, whose totals are scanned in the same way.
#pragma once

#include "nests.h"

namespace visionops::cuda {

struct ScanArguments {
  enum Operand { kY, kX };

  const void* x;
  // Null for the launch that only adds up each run.
  void* y;
  // [line][run] by warps, and otherwise [run][line]. Null if a line is one run.
  void* totals;
  Nest<2> lines;
  Count length;
  Stride y_step, x_step;
  // Whether a run has a warp, which reads along it, or a thread, beside those of the neighbouring lines.
  Flag by_warps;
  Count run;
  Divisor runs, line_count;
  Count unused = 0;
};

template <typename T>
struct Scan : NestKernel<ScanArguments> {};

}  // namespace visionops::cuda
