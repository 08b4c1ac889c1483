// The contract between the runtime and the kernels: plain structs, and a host that lends memory and threads.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace visionops {

using Index = std::int64_t;

// Every tensor and scratch block is aligned to this, and may be read (never written) this far past its end.
// That is why no kernel has a masked load.
constexpr Index kCacheLine = 64;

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

// Tap k of window i lies at i * stride + k * dilation - before.
struct Window {
  Index kernel, stride, dilation, before;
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

// After a failed allocation `parallel` runs nothing, and the call fails when the kernel returns. So a kernel
// checks no allocation, and touches borrowed memory only inside `parallel`.
class Host {
 public:
  using Task = void (*)(const void* context, Index task, int worker);
  struct Packing {
    void* data;
    bool filled;
  };

  virtual int threads() const = 0;
  // A worker's number is below both `threads` and `tasks`.
  virtual void parallel(Index tasks, Task task, const void* context) = 0;
  virtual void* borrow(Index bytes) = 0;
  virtual void give_back(void* scratch) = 0;
  // Memory that stays with the call's weight until its values change.
  virtual Packing packing(const PackingKey& key, Index bytes) = 0;

 protected:
  ~Host() = default;
};

// Each instruction set's build of the kernels has one such entry point.
using RunKernel = void(const Call&, Host&);

}  // namespace visionops
