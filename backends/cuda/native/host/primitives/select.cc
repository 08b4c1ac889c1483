// topk@1, and nms@1, which sorts its scores with it.
#include "nests.h"

namespace visionops::cuda {
namespace {

template <typename T>
void sort_and_merge(Job& job, TopkArguments args, Count k) {
  const Index lines = args.lines.items;
  // Only the last two rounds' runs are kept.
  std::list<Allocation> rounds;
  const auto next_round = [&](Count runs, Index length) {
    args.from = args.to;
    args.to = {nullptr, runs, counted(std::min<Index>(length, k))};
    if (rounds.size() == 2) rounds.pop_front();
    if (runs > 1)
      args.to.entries =
          rounds.emplace_back(job.bound.pool, lines * runs * args.to.length * sizeof(Ranked<T>)).data();
  };

  constexpr Count kEntries = SortRuns<T>::kEntries;
  const Count run = std::bit_ceil(std::min(args.length, kEntries));
  args.log_run = std::countr_zero(run);
  next_round(ceil_div(args.length, run), run);
  job.gpu.launch<SortRuns<T>>(ceil_div(counted(lines * args.to.runs), kEntries / run), args);
  while (args.to.runs > 1) {
    next_round(ceil_div<Count>(args.to.runs, 2), 2 * Index{args.to.length});
    job.gpu.launch<MergeRuns<T>>(blocks_for(counted(lines * args.to.runs * 2 * args.from.length)), args);
  }
}

// `lines` and `along` have the strides of y and of x.
void select_top(Job& job, void* y, const Tensor& x, const Axes<2>& lines, const Axes<2>::Axis& along, Index k,
                bool largest) {
  const TopkArguments args{x.data,
                           static_cast<std::int64_t*>(y),
                           is_float(x.dtype),
                           largest,
                           nest_of(lines),
                           counted(along.size),
                           static_cast<Stride>(along.strides[TopkArguments::kY]),
                           static_cast<Stride>(along.strides[TopkArguments::kX]),
                           0,
                           {},
                           {}};
  if (size_of(x.dtype) == 4) return sort_and_merge<std::int32_t>(job, args, k);
  sort_and_merge<std::int64_t>(job, args, k);
}

// The indices of each problem's scores, the best first, in the order of `problems`.
const std::int64_t* sorted(Job& job, const Tensor& scores, const Axes<5>& problems) {
  if (!scores) return nullptr;
  const Index candidates = scores.shape.back();
  Axes<2> lines;
  for (int i = 0; i < problems.rank(); ++i)
    lines.add(
        {problems[i].size, {lines.elements() * candidates, problems[i].strides[NmsArguments::kScores]}});
  void* order = job.scratch(scores.elements * sizeof(std::int64_t));
  select_top(job, order, scores, lines, {candidates, {1, scores.strides.back()}}, candidates, true);
  return static_cast<const std::int64_t*>(order);
}

}  // namespace

void prepare_topk(Planner& planner) {
  planner.keep(TopkParams::read(planner));
  require_countable(planner, planner.inputs["x"].elements, "x has");
}

void run_topk(const Call& call, Job& job) {
  const auto [axis, largest] = call.state<TopkParams>();
  const Tensor &x = call.inputs["x"], &y = call.outputs["y"];
  select_top(job, y.data, x, axes_of(y.shape, {y.strides.data(), x.strides.data()}, axis),
             {x.shape[axis], {y.strides[axis], x.strides[axis]}}, y.shape[axis], largest);
}

void prepare_nms(Planner& planner) {
  planner.keep(NmsParams::read(planner));
  require_countable(planner, planner.inputs["scores"].elements, "the scores have");
}

void run_nms(const Call& call, Job& job) {
  const auto [iou_threshold, score_threshold] = call.state<NmsParams>();
  const Tensor &boxes = call.inputs["boxes"], &scores = call.inputs["scores"],
               &classes = call.inputs["classes"];
  const Tensor &indices = call.outputs["indices"], &count = call.outputs["count"];
  const Index axis = count.rank();
  const auto problems =
      axes_of(count.shape, {indices.strides.data(), count.strides.data(), boxes.strides.data(),
                            scores.strides.data(), classes.strides.data()});
  const auto step = [&](const Tensor& tensor) {
    return static_cast<Stride>(tensor ? tensor.strides[axis] : 0);
  };
  const auto bits = [&](double threshold) -> std::uint64_t {
    if (boxes.dtype == DType::kFloat64) return std::bit_cast<std::uint64_t>(threshold);
    return std::bit_cast<std::uint32_t>(static_cast<float>(threshold));
  };
  NmsArguments args{boxes.data,
                    scores.data,
                    static_cast<const std::int64_t*>(classes.data),
                    static_cast<std::int64_t*>(indices.data),
                    static_cast<std::int64_t*>(count.data),
                    nest_of(problems),
                    {step(indices), 0, step(boxes), step(scores), step(classes)},
                    static_cast<Stride>(boxes.strides.back()),
                    counted(scores.shape[axis]),
                    counted(indices.shape[axis]),
                    bits(iou_threshold),
                    bits(score_threshold),
                    indices ? sorted(job, scores, problems) : nullptr,
                    nullptr};
  args.kept =
      job.scratch(count.elements * std::min(args.candidates, args.outputs) * sizeof(Candidate<double>));
  launch<Nms>(job, boxes.dtype, count.elements, args);
}

}  // namespace visionops::cuda
