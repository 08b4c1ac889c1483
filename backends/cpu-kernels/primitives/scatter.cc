// scatter@1. A task owns some lines along the axis and takes their updates in order, so it needs no atomics.
#include "../common/math.h"
#include "../common/tile.h"
#include "arithmetic.h"
#include "strided_copy.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Lines that are adjacent in y go together, a few cache lines of them.
constexpr Index kLinesTogether = 128;

enum Operand { kY, kIndex, kUpdates };

struct ScatterPlan {
  Nest<3> lines;
  // Of the updates.
  Nest<3>::Axis along;
  Index size;
  Combine combine;
};

// `combine` takes two scalars, or two vectors.
template <typename T, typename Function>
void scatter(const Call& call, Host& host, const Function& combine) {
  using V = Vec<T>;
  const auto& plan = call.state<ScatterPlan>();
  const Tensor& index = call.inputs["index"];
  T* const y = data_of<T>(call.outputs["y"]);
  const T* const updates = data_of<T>(call.inputs["updates"]);
  plan.lines.for_each_tile(host, plan.along.size, [&](const auto& tile, int) {
    const auto across = plan.lines[0].strides, along = plan.along.strides;
    const bool by_rows = across == Nest<3>::Offsets{1, 0, 1};
    for (Index p = 0; p < plan.along.size; ++p) {
      const Index first_index = tile.offsets[kIndex] + p * along[kIndex];
      const T* from = updates + tile.offsets[kUpdates] + p * along[kUpdates];
      for (Index i = 0; i < tile.width; i += by_rows ? kLanes<T> : 1) {
        const Index position = resolve_index(index, first_index + i * across[kIndex], plan.size);
        if (position < 0) continue;
        T* to = y + tile.offsets[kY] + position * along[kY] + i * across[kY];
        if (by_rows) {
          store(to, combine(load<V>(to), load<V>(from + i)), tile.width - i);
        } else {
          *to = combine(*to, from[i * across[kUpdates]]);
        }
      }
    }
  });
}

}  // namespace

void prepare_scatter(Planner& planner) {
  const ScatterParams params = ScatterParams::read(planner);
  const Index axis = params.axis;
  const Tensor &index = planner.inputs["index"], &updates = planner.inputs["updates"];
  const Tensor& y = planner.outputs["y"];
  if (!planner.ok() || !y) return;

  auto lines = Nest<3>::over(updates.shape, {y.strides.data(), index.strides.data(), updates.strides.data()},
                             [&](Index i) { return i != axis; });
  if (lines[0].strides[kY] < y.strides[axis] || y.shape[axis] == 1)
    lines[0].chunk = std::clamp<Index>(lines[0].size, 1, kLinesTogether);
  const Nest<3>::Axis along{updates.shape[axis],
                            {y.strides[axis], index.strides[axis], updates.strides[axis]}};
  planner.keep(ScatterPlan{lines, along, y.shape[axis], params.combine});
}

void run_scatter(const Call& call, Host& host) {
  const Tensor& y = call.outputs["y"];
  const Combine combine = call.state<ScatterPlan>().combine;
  copy_tensor(host, call.inputs["x"], y);
  if (!call.inputs["updates"]) return;
  if (combine == Combine::kReplace)
    return with_bits(y.dtype,
                     [&]<typename T>() { scatter<T>(call, host, [](auto, auto update) { return update; }); });
  with_domain(y.dtype, [&]<typename T>() {
    scatter<T>(call, host, [combine](auto old, auto update) {
      if (combine == Combine::kAdd) return plus(old, update);
      if (combine == Combine::kMul) return times(old, update);
      return combine == Combine::kMin ? minimum(old, update) : maximum(old, update);
    });
  });
}

}  // namespace visionops::VISIONOPS_ISA
