// window@1, and window@2, which sums bytes in float32.
#include "nests.h"

namespace visionops::cuda {
namespace {

constexpr DType weights_of(DType dtype) { return dtype == DType::kFloat64 ? dtype : DType::kFloat32; }

struct TapTables {
  std::span<const WindowSpan> spans;
  std::span<const std::byte> weights;
};

struct WindowPlan : WindowParams {
  TapTables row_tables, column_tables;
};

TapTables tables_of(Planner& planner, const WindowTaps& taps, Index weight_bytes) {
  const std::span spans = planner.array<WindowSpan>(std::ssize(taps.first));
  if (spans.empty()) return {};
  for (std::size_t i = 0; i < spans.size(); ++i)
    spans[i] = {taps.first[i], static_cast<Count>(taps.count[i]), static_cast<Count>(taps.first_weight[i])};
  const std::size_t weights = taps.weights ? spans.back().first_weight + spans.back().count : 0;
  return {spans, {static_cast<const std::byte*>(taps.weights), weights * weight_bytes}};
}

}  // namespace

void prepare_window(Planner& planner) {
  const WindowParams params = WindowParams::read(planner);
  if (!planner.ok()) return;
  const Index weight_bytes = size_of(weights_of(planner.inputs["x"].dtype));
  planner.keep(WindowPlan{params, tables_of(planner, params.rows, weight_bytes),
                          tables_of(planner, params.columns, weight_bytes)});
}

void run_window(const Call& call, Job& job) {
  const auto& plan = call.state<WindowPlan>();
  const Tensor &x = call.inputs["x"], &y = call.outputs["y"];
  const Index down = plan.axis, across = plan.axis + 1;
  Strides planes = lines_of(x, down), row{}, column{};
  planes[across] = 0;
  row[down] = 1;
  column[across] = 1;
  const auto axes = axes_of(y.shape, {y.strides.data(), planes.data(), row.data(), column.data()});
  const bool has_quads = common_lanes(axes, 4, {y, x}, {x.strides[down], x.strides[across]}) == 4;
  const auto axis_of = [&](const WindowTaps& taps, const TapTables& tables, Index axis) {
    return WindowAxis{job.table(tables.spans), job.table(tables.weights), static_cast<Stride>(taps.step),
                      static_cast<Stride>(x.strides[axis])};
  };
  WindowArguments args{x.data,
                       y.data,
                       x.dtype,
                       plan.combine,
                       axis_of(plan.rows, plan.row_tables, down),
                       axis_of(plan.columns, plan.column_tables, across),
                       counted(x.shape[across]),
                       nest_of(axes, has_quads ? 4 : 1),
                       has_quads,
                       {},
                       0};
  if (plan.combine != WindowParams::kArgmax) {
    const bool are_taps_adjacent = x.strides[across] == 1 && plan.columns.most_taps >= kLineThreads;
    args.fold = fold_for(job, args.nest.items, plan.rows.most_taps * plan.columns.most_taps,
                         !are_taps_adjacent, kFewestTapsPerThread);
    args.log_across =
        std::min<Count>(args.fold.log_size, std::bit_width(counted(plan.columns.most_taps) / 2));
  }
  launch<SeparableWindow>(job, weights_of(x.dtype), ceil_div(args.nest.items, args.fold.rows_per_block()),
                          args);
}

}  // namespace visionops::cuda
