// A call as the kernels see it: plain structs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace visionops {

using Index = std::int64_t;

enum class DType { kFloat32, kFloat64, kFloat16, kInt8, kInt32, kInt64 };

constexpr Index size_of(DType dtype) { return std::array{4, 8, 2, 1, 4, 8}[static_cast<int>(dtype)]; }

enum class Operator {
  kConv2d,
  kConv2dBackward,
  kConv2dTranspose,
  kConv2dTransposeBackward,
  kDeformableConv2d,
  kDeformableConv2dBackward,
  kRoiPool,
  kRoiPoolWithArgmax,
  kRoiPoolBackward,
  kRoiAlign,
  kRoiAlignBackward,
  kTemporalShift,
  kTemporalShiftBackward,
  kTemporalShiftStep,
};

struct Image {
  Index batch, channels, height, width;
  bool channels_last;
};

// Tap k of window i lies at i * stride + k * dilation - padding.
struct Window {
  Index kernel, stride, dilation, padding;
};

struct WeightStrides {
  Index output, input, row, column;
};

struct Activation {
  enum Kind { kNone, kRelu, kClamp, kLeakyRelu, kSigmoid } kind = kNone;
  double low = 0, high = 0, slope = 0;
};

// The checked numbers of a call. Each operator reads its own.
struct Params {
  Operator op;
  DType dtype;
  Image x, y;

  WeightStrides weight;
  Window rows, columns;
  Index groups;
  Activation activation;
  Index deformable_groups, images_per_pass;

  double spatial_scale;
  bool aligned;
  Index sampling_ratio;

  Index segments, first_end, second_end, direction, cached_channels;

  constexpr bool is_transposed() const {
    return op == Operator::kConv2dTranspose || op == Operator::kConv2dTransposeBackward;
  }
};

// A tensor that is absent or empty has no data.
struct Tensor {
  void* data = nullptr;
  Index bytes = 0;
  DType dtype = DType::kFloat32;
  bool accumulate = false;

  explicit operator bool() const { return data != nullptr; }
};

// Among a backward call's outputs, each name stands for that tensor's gradient.
struct Tensors {
  Tensor x, y, dy, weight, bias, residual, offset, mask, rois, argmax, cache;
};

struct Call : Params {
  Tensors in, out;
};

// Everything that decides the contents of one packed form of a weight.
using PackingKey = std::array<Index, 16>;

struct Packing {
  void* data;
  bool filled;
};

}  // namespace visionops
