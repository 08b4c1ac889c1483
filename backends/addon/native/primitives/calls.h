// The calls of the primitives, checked once for every native backend. What a `read` gives is of use only if
// the planner is still ok.
#pragma once

#include "domains.h"
#include "program.h"

namespace visionops {

const Tensor& require_tensor(Planner& planner, const Operands& operands, std::string_view name);
void require_dtype(Planner& planner, const Tensor& tensor, bool is_right);
// The size along `free_axis` may be any.
void require_shape(Planner& planner, const Tensor& tensor, std::span<const Index> expected,
                   Index free_axis = -1);

// Where an input of a copy lies in y.
struct Piece {
  std::span<const Index> start, step;
};

struct CopyParams {
  static CopyParams read(Planner& planner);

  std::span<const Piece> pieces;
  bool has_gaps;
  double fill;
};

// Along one axis. Tap k of window i is pixel first[i] + k * step, with the weight at first_weight[i] + k.
struct WindowTaps {
  Index step, most_taps;
  std::span<const std::int32_t> first, count;
  std::span<const Index> first_weight;
  // In the type that is computed in. Only a sum has them.
  const void* weights;
};

struct WindowParams {
  static WindowParams read(Planner& planner);

  enum Combine { kSum, kMax, kArgmax } combine;
  // That of the rows. The columns follow it.
  Index axis;
  WindowTaps rows, columns;
};

// It has no params, but for version 2's epilogue.
void check_gemm(Planner& planner);

// Of version 2 of the GEMM and the convolutions. Operand 0 is the sum; the others have one value, or one a
// channel.
struct EpilogueParams {
  static EpilogueParams read(Planner& planner, const Param& param, DType dtype, Index channels);

  Program program;
  // Positions among the call's inputs, from operand 1 on.
  std::span<const Index> operands;
};

struct GatherParams {
  static GatherParams read(Planner& planner);

  Index axis;
};

struct ScatterParams {
  static ScatterParams read(Planner& planner);

  Index axis;
  Combine combine;
};

struct ScanParams {
  static ScanParams read(Planner& planner);

  Index axis;
};

struct TopkParams {
  static TopkParams read(Planner& planner);

  Index axis;
  bool largest;
};

struct NmsParams {
  static NmsParams read(Planner& planner);

  double iou_threshold, score_threshold;
};

}  // namespace visionops
