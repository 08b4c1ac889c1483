#include "map.h"

#include "calls.h"

namespace visionops {
namespace {

// A broadcast view can have far more elements than a tensor.
constexpr double kMostElements = 0x1p48;

int leader_of(std::span<const std::int16_t> sources, const Operands& inputs, const Tensor& y) {
  const auto distinct = [](const Tensor& tensor) {
    Index count = tensor.is_present();
    for (Index axis = 0; axis < tensor.rank(); ++axis)
      count *= tensor.strides[axis] != 0 ? tensor.shape[axis] : 1;
    return count;
  };
  const int count = static_cast<int>(sources.size());
  int leader = count;
  Index most = distinct(y);
  for (int i = 0; i < count; ++i) {
    const Index own = sources[i] < kMaxOperands ? distinct(inputs[sources[i]]) : 0;
    if (own <= most) continue;
    leader = i;
    most = own;
  }
  return leader;
}

std::span<const std::int16_t> sources_of(Planner& planner, const Program& program) {
  const std::span<std::int16_t> sources = planner.array<std::int16_t>(kMaxSources);
  if (!planner.ok()) return {};
  std::int16_t* end = sources.data();
  for (const Instruction& instruction : program.code) {
    const auto source = static_cast<std::int16_t>(instruction.op <= Op::kCoordinate ? instruction.value : -1);
    if (source >= 0 && std::find(sources.data(), end, source) == end) *end++ = source;
  }
  return {sources.data(), end};
}

}  // namespace

MapParams MapParams::read(Planner& planner, MapAxes& kept, MapAxes& reduced) {
  const Operands& inputs = planner.inputs;
  const Tensor& y = require_tensor(planner, planner.outputs, "y");
  const std::span<const Index> shape = planner.params["shape"].integers();
  const std::span<const Index> axes = planner.params["axes"].integers(0, y.rank() - 1);
  const Program program = Program::read(planner, planner.params["program"], inputs.size(), y.rank());
  const auto is_reduced = [&](Index axis) {
    return program.has_reductions && std::ranges::count(axes, axis) > 0;
  };

  planner.require(std::ssize(shape) == y.rank(), "y has the wrong rank");
  require_dtype(planner, y, is_float(program.domain) || !is_float(y.dtype));
  for (const Tensor& input : inputs) {
    require_shape(planner, input, shape);
    require_dtype(planner, input, is_float(program.domain) || !is_float(input.dtype));
  }
  double elements = 1;
  for (Index axis = 0; axis < y.rank() && planner.ok(); ++axis) {
    planner.require(y.shape[axis] == (program.is_per_row && is_reduced(axis) ? 1 : shape[axis]),
                    "y has the wrong shape");
    elements *= std::max<Index>(shape[axis], 1);
  }
  // Only an empty call has such sizes, and its other ones do not matter.
  const bool is_empty = std::ranges::count(shape, 0) > 0;
  if (elements > kMostElements && !is_empty) planner.too_large("the operands broadcast to too many elements");
  const auto sources = sources_of(planner, program);
  if (!planner.ok() || !y) return {program, sources, 0, true};

  const int count = static_cast<int>(sources.size());
  kept.use_only(count + 1);
  reduced.use_only(count + 1);
  for (Index i = y.rank() - 1; i >= 0; --i) {
    MapAxes::Axis axis{is_empty && is_reduced(i) ? std::min<Index>(shape[i], 1) : shape[i]};
    for (int k = 0; k < count; ++k)
      axis.strides[k] =
          sources[k] < kMaxOperands ? inputs[sources[k]].strides[i] : sources[k] == kMaxOperands + i;
    axis.strides[count] = y.strides[i];
    (is_reduced(i) ? reduced : kept).add(axis);
  }
  const int leader = leader_of(sources, inputs, y);
  kept.coalesce(leader);
  reduced.coalesce(leader);
  return {program, sources, leader, false};
}

}  // namespace visionops
