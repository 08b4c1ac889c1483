// Checks a window call, and makes its tables.
#include "window_plan.h"

namespace visionops::VISIONOPS_ISA {
namespace {

ImageView image_of(const Tensor& tensor, Index axis) {
  const auto extent = [&](Index i) { return Extent{tensor.shape[i], tensor.strides[i]}; };
  return {nullptr, tensor.dtype, extent(0), extent(axis), extent(axis + 1), extent(axis == 1 ? 3 : 1)};
}

template <typename T>
WindowTaps read_taps(Planner& planner, const Param& param, Index pixels, Index windows, bool weighted) {
  WindowTaps taps{param["step"].integer(1),
                  0,
                  param["first"].integers<std::int32_t>(),
                  param["count"].integers<std::int32_t>(),
                  {},
                  nullptr};
  param.require(std::ssize(taps.first) == windows && std::ssize(taps.count) == windows,
                "has the wrong length");
  const std::span<Index> first_weight = planner.array<Index>(windows);
  Index total = 0;
  bool is_inside = true;
  for (Index i = 0; i < std::ssize(first_weight); ++i) {
    is_inside &=
        taps.count[i] == 0 ? taps.first[i] == 0 : taps.first[i] + (taps.count[i] - 1) * taps.step < pixels;
    taps.most_taps = std::max<Index>(taps.most_taps, taps.count[i]);
    first_weight[i] = total;
    total += weighted ? taps.count[i] : 0;
  }
  const std::span<const T> weights = param["weights"].numbers<T>();
  param.require(is_inside, "has a tap outside x");
  param.require(std::ssize(weights) == total, "has the wrong number of weights");
  taps.first_weight = first_weight;
  taps.weights = weights.data();
  // A step that is never taken is dropped, so that no product with it can overflow.
  if (taps.most_taps < 2) taps.step = 1;
  return taps;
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
  const Tensor &x = require_tensor(planner, planner.inputs, "x"), &y = require_result(planner);
  const auto combine = planner.params["combine"].word<WindowPlan::Combine>({"sum", "max", "argmax"});
  const Index axis = planner.params["axis"].integer(1, 2);
  const DType values = x.dtype == DType::kUint8 && combine == WindowPlan::kSum ? DType::kFloat32 : x.dtype;
  require_dtype(planner, x, is_float(values));
  require_dtype(planner, y, y.dtype == (combine == WindowPlan::kArgmax ? DType::kInt32 : values));
  if (!planner.require(x.rank() == 4 && y.rank() == 4, "x and y need four axes") || !planner.ok() || !y)
    return;

  WindowPlan plan{combine, image_of(x, axis), image_of(y, axis), {}, {}, 1, nullptr, false};
  planner.require(plan.x.batch.size == plan.y.batch.size && plan.x.channels.size == plan.y.channels.size,
                  "x and y differ in batch or channels");
  if (plan.x.rows.size * plan.x.columns.size > kMaxSize)
    planner.too_large("x has more than 2147483647 pixels");
  if (plan.x.channels.stride == 1) plan.depth = plan.x.channels.size;
  if (plan.x.columns.size * plan.depth > kMaxSize)
    planner.too_large("a row of x has more than 2147483647 elements");
  with_float_type<true>(x.dtype, [&]<typename T>() {
    const bool weighted = combine == WindowPlan::kSum;
    plan.rows = read_taps<T>(planner, planner.params["rows"], plan.x.rows.size, plan.y.rows.size, weighted);
    plan.columns =
        read_taps<T>(planner, planner.params["columns"], plan.x.columns.size, plan.y.columns.size, weighted);
    plan.by_colours = kHasPixelPaths && std::is_same_v<T, float> && weighted && suits_colours(plan);
    if (planner.ok() && !plan.by_colours && 2 * plan.depth <= kLanes<T> && combine != WindowPlan::kArgmax)
      plan.lane_taps = lane_taps_of<T>(planner, plan);
  });
  planner.keep(plan);
}

}  // namespace visionops::VISIONOPS_ISA
