// scan@1, by reduce-then-scan: lines are cut into runs, whose totals are scanned in the same way.
#pragma once

#include "nests.h"

namespace visionops::cuda {

struct ScanArguments {
  enum Operand { kY, kX };

  const void* x;
  // Null for the launch that only adds up each run.
  void* y;
  Nest<2> lines;
  Count length;
  Stride y_step, x_step;
  // Whether a run has a warp, which reads along it, or a thread, beside those of the neighbouring lines.
  bool by_warps;
  Count run;
  Divisor runs, line_count;
  // [line][run] by warps, and otherwise [run][line]. Null if a line is one run.
  void* totals;
};

template <typename T>
struct Scan : Kernel<ScanArguments> {};

}  // namespace visionops::cuda
