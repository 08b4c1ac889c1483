// Makes a window call's tables for vectors.
#include "window_plan.h"

namespace visionops::VISIONOPS_ISA {
namespace {

ImageView image_of(const Tensor& tensor, Index axis) {
  const auto extent = [&](Index i) { return Extent{tensor.shape[i], tensor.strides[i]}; };
  return {nullptr, tensor.dtype, extent(0), extent(axis), extent(axis + 1), extent(axis == 1 ? 3 : 1)};
}

template <typename T>
const LaneTaps<T>* lane_taps_of(Planner& planner, const WindowPlan& plan) {
  constexpr int N = kLanes<T>;
  const WindowTaps& taps = plan.columns;
  const Index depth = plan.depth, length = plan.y.columns.size * depth;
  const std::span<LaneTaps<T>> all = planner.array<LaneTaps<T>>(ceil_div(length, N));
  const auto for_each_lane = [&](Index vector, const auto& body) {
    for (Index i = vector * N; i < std::min(length, (vector + 1) * N); ++i) {
      if (taps.count[i / depth] > 0) body(i % N, i / depth, taps.first[i / depth] * depth + i % depth);
    }
  };

  Index weight_vectors = 0;
  for (Index vector = 0; vector < std::ssize(all); ++vector) {
    LaneTaps<T>& lanes = all[vector];
    lanes.base = kMaxSize;
    for_each_lane(vector, [&](Index, Index, Index first) { lanes.base = std::min(lanes.base, first); });
    for_each_lane(vector, [&](Index lane, Index window, Index first) {
      lanes.offsets[lane] = first - lanes.base;
      lanes.counts[lane] = taps.count[window];
      lanes.most_taps = std::max<Index>(lanes.most_taps, taps.count[window]);
    });
    if (lanes.most_taps == 0) lanes.base = 0;
    lanes.is_compact = !any_lane(lanes.offsets >= 2 * N);
    weight_vectors += lanes.most_taps;
  }
  if (plan.combine != WindowPlan::kSum) return all.data();

  T* weights = planner.array<T>(weight_vectors * N).data();
  for (Index vector = 0; vector < std::ssize(all) && weights; ++vector) {
    for_each_lane(vector, [&](Index lane, Index window, Index) {
      const T* own = static_cast<const T*>(taps.weights) + taps.first_weight[window];
      for (Index k = 0; k < taps.count[window]; ++k) weights[k * N + lane] = own[k];
    });
    all[vector].weights = reinterpret_cast<const Vec<T>*>(weights);
    weights += all[vector].most_taps * N;
  }
  return all.data();
}

// When a colour picture shrinks, its windows lie too far apart for a permute, and a gather is slower.
bool suits_colours(const WindowPlan& plan) {
  return (plan.depth == 3 || plan.depth == 4) && plan.x.columns.size >= 2 * plan.y.columns.size;
}

}  // namespace

void prepare_window(Planner& planner) {
  const WindowParams params = WindowParams::read(planner);
  const Tensor &x = planner.inputs["x"], &y = planner.outputs["y"];
  if (!planner.ok() || !y) return;

  WindowPlan plan{params, image_of(x, params.axis), image_of(y, params.axis), 1, nullptr, false};
  if (plan.x.channels.stride == 1) plan.depth = plan.x.channels.size;
  if (plan.x.columns.size * plan.depth > kMaxSize)
    planner.too_large("a row of x has more than 2147483647 elements");
  with_float_type<true>(x.dtype, [&]<typename T>() {
    plan.by_colours =
        kHasPixelPaths && std::is_same_v<T, float> && plan.combine == WindowPlan::kSum && suits_colours(plan);
    if (planner.ok() && !plan.by_colours && 2 * plan.depth <= kLanes<T> &&
        plan.combine != WindowPlan::kArgmax)
      plan.lane_taps = lane_taps_of<T>(planner, plan);
  });
  planner.keep(plan);
}

}  // namespace visionops::VISIONOPS_ISA
