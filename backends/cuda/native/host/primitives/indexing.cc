// gather@1 and scatter@1.
#include "copy.h"

namespace visionops::cuda {
namespace {

Indices indices_into(const Tensor& tensor, Index axis, const Tensor& index) {
  return {index.data, tensor.shape[axis], index.dtype, static_cast<Stride>(tensor.strides[axis])};
}

// In elements, of an output.
Index extent_of(const Tensor& y) {
  Index extent = 1;
  for (Index axis = 0; axis < y.rank(); ++axis) extent += (y.shape[axis] - 1) * y.strides[axis];
  return extent;
}

}  // namespace

void prepare_gather(Planner& planner) { planner.keep(GatherParams::read(planner)); }

void run_gather(const Call& call, Job& job) {
  const Index axis = call.state<GatherParams>().axis;
  const Tensor &x = call.inputs["x"], &index = call.inputs["index"];
  const Tensor &weights = call.inputs["weights"], &y = call.outputs["y"];
  const bool is_weighted = weights.is_present();
  const auto axes = axes_of(y.shape, {y.strides.data(), lines_of(x, axis).data(), index.strides.data() + 1,
                                      is_weighted ? weights.strides.data() + 1 : nullptr});
  Count lanes = common_lanes(axes, is_weighted ? 4 : lanes_of(y.dtype), {y, x}, {x.strides[axis]});
  if (is_weighted && lanes < 4) lanes = 1;
  const GatherArguments args{x.data,
                             y.data,
                             weights.data,
                             indices_into(x, axis, index),
                             y.dtype,
                             nest_of(axes, lanes),
                             lanes,
                             counted(size_of(y.dtype)),
                             counted(index.shape[0]),
                             static_cast<Stride>(index.strides[0]),
                             static_cast<Stride>(is_weighted ? weights.strides[0] : 0)};
  if (is_weighted) return launch<WeightedGather>(job, weights.dtype, blocks_for(args.nest.items), args);
  job.gpu.launch<Gather>(blocks_for(args.nest.items), args);
}

void prepare_scatter(Planner& planner) {
  planner.keep(ScatterParams::read(planner));
  require_countable(planner, planner.inputs["updates"].elements, "the updates have");
}

void run_scatter(const Call& call, Job& job) {
  const auto [axis, combine] = call.state<ScatterParams>();
  const Tensor &index = call.inputs["index"], &updates = call.inputs["updates"], &y = call.outputs["y"];
  copy_into(job, call.inputs["x"], y.data, y.strides.data());
  if (!updates) return;
  Strides order{};
  order[axis] = 1;
  const auto axes = axes_of(
      updates.shape, {updates.strides.data(), index.strides.data(), lines_of(y, axis).data(), order.data()});
  ScatterArguments args{
      updates.data,  y.data, indices_into(y, axis, index), combine, counted(size_of(y.dtype)),
      nest_of(axes), nullptr};
  const Index blocks = blocks_for(args.nest.items);
  if (combine != Combine::kReplace)
    return with_domain(y.dtype, [&]<typename T>() { job.gpu.launch<Scatter<T>>(blocks, args); });
  args.claims = static_cast<Count*>(job.zeros(extent_of(y) * sizeof(Count)));
  job.gpu.launch<ScatterClaim>(blocks, args);
  job.gpu.launch<ScatterReplace>(blocks, args);
}

}  // namespace visionops::cuda
