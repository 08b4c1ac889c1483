// copy@1. Several pieces share a launch, in the widest units that each allows. A transposed one goes by
// tiles.
#include "copy.h"

#include <cstring>

namespace visionops::cuda {
namespace {

enum Operand { kTo, kFrom };

class Copier {
 public:
  Copier(Job& job, DType dtype) : job_(job), element_bytes_(size_of(dtype)) {}

  // It is launched at once, since the pieces overwrite it.
  void fill(const Tensor& y, double value) {
    with_dtype<double>(y.dtype, [&]<typename Stored>() {
      std::array<Stored, sizeof args_.fill / sizeof(Stored)> repeated;
      repeated.fill(converted<Stored>(y.dtype == DType::kBool ? value != 0 : value));
      std::memcpy(&args_.fill, repeated.data(), sizeof args_.fill);
    });
    add_part(y.data, nullptr, axes_of(y.shape, {y.strides.data(), y.strides.data()}));
    flush();
  }

  void add(const Tensor& from, void* to, const Index* strides) {
    if (!from) return;
    const Axes<2> axes = axes_of(from.shape, {strides, from.strides.data()});
    const auto is_side = [&](int axis, Operand operand) {
      return axes[axis].strides[operand] == 1 && axes[axis].size >= kShortestTransposedSide;
    };
    for (int axis = 1; axis < axes.rank() && is_side(0, kTo) && axes[0].strides[kFrom] > 1; ++axis) {
      if (is_side(axis, kFrom)) return transpose(to, from.data, axes, axis);
    }
    add_part(to, from.data, axes);
  }

  void flush() {
    if (parts_ == 0) return;
    args_.element_bytes = element_bytes_;
    job_.gpu.launch<Copy>(args_.parts[parts_ - 1].end_block, args_);
    parts_ = 0;
  }

 private:
  void add_part(void* to, const void* from, const Axes<2>& axes) {
    if (parts_ == CopyArguments::kMostParts) flush();
    const Count lanes =
        common_lanes(axes, kVectorBytes / element_bytes_, {{to, element_bytes_}, {from, element_bytes_}});
    const Nest<2> nest = nest_of(axes, lanes);
    const Count first_block = parts_ > 0 ? args_.parts[parts_ - 1].end_block : 0;
    const Count blocks = ceil_div(nest.items, Copy::kThreads * Copy::kUnitsPerThread);
    args_.parts[parts_++] = {to, from, lanes * element_bytes_, first_block + blocks, nest};
  }

  // The source is adjacent along `down`.
  void transpose(void* to, const void* from, const Axes<2>& axes, int down) {
    Axes<2> matrices;
    for (int axis = 1; axis < axes.rank(); ++axis) {
      if (axis != down) matrices.add(axes[axis]);
    }
    const Count rows = counted(axes[down].size);
    const Count columns = counted(axes[0].size);
    const TransposeArguments args{to,
                                  from,
                                  element_bytes_,
                                  rows,
                                  columns,
                                  static_cast<Stride>(axes[down].strides[kTo]),
                                  static_cast<Stride>(axes[0].strides[kFrom]),
                                  ceil_div(columns, Transpose::kSide),
                                  ceil_div(rows, Transpose::kSide),
                                  nest_of(matrices)};
    job_.gpu.launch<Transpose>(matrices.elements() * args.tiles_across * args.tiles_down, args);
  }

  Job& job_;
  const Count element_bytes_;
  CopyArguments args_{};
  int parts_ = 0;
};

}  // namespace

void copy_into(Job& job, const Tensor& from, void* to, const Index* strides) {
  Copier copier(job, from.dtype);
  copier.add(from, to, strides);
  copier.flush();
}

void prepare_copy(Planner& planner) { planner.keep(CopyParams::read(planner)); }

void run_copy(const Call& call, Job& job) {
  const auto& [pieces, has_gaps, fill] = call.state<CopyParams>();
  const Tensor& y = call.outputs["y"];
  Copier copier(job, y.dtype);
  if (has_gaps) copier.fill(y, fill);
  for (Index i = 0; i < call.inputs.size(); ++i) {
    if (!call.inputs[i]) continue;
    Strides strides{};
    Index offset = 0;
    for (Index axis = 0; axis < y.rank(); ++axis) {
      strides[axis] = y.strides[axis] * pieces[i].step[axis];
      offset += y.strides[axis] * pieces[i].start[axis];
    }
    copier.add(call.inputs[i], static_cast<std::byte*>(y.data) + offset * size_of(y.dtype), strides.data());
  }
  copier.flush();
}

}  // namespace visionops::cuda
