// nms@1: greedy non-maximum suppression. Each box, best first, meets the kept ones a vector at a time.
#include "../common/tile.h"
#include "addon/native/primitives/ranking.h"
#include "nest.h"
#include "operands.h"

namespace visionops::VISIONOPS_ISA {
namespace {

enum Operand { kIndices, kCount, kBoxes, kScores, kClasses };
using Problems = Nest<5>;

struct NmsPlan {
  Problems problems;
  // The steps from one box to the next, and between kept indices.
  Problems::Axis along;
  Index corner_step, most_kept;
  double iou_threshold, score_threshold;
};

// The boxes that have been kept, with a row for each coordinate and one for their areas.
template <typename T>
class Kept {
  using V = Vec<T>;

 public:
  static Index pitch_for(Index most) { return round_up(most, kLanes<T>); }
  static constexpr Index kRows = 5;

  Kept(T* rows, Index* classes, Index most, T threshold)
      : rows_(rows), classes_(classes), pitch_(pitch_for(most)), threshold_(threshold) {}

  Index count() const { return count_; }

  // Unless a kept box of its class overlaps it too much.
  bool add(const std::array<T, 4>& corners, Index label) {
    const auto [left, top, right, bottom] = corners;
    const T area = (right - left) * (bottom - top);
    // A box with a NaN overlaps none, since its area makes every quotient NaN.
    for (Index i = 0; i < count_; i += kLanes<T>) {
      const V shared = common(i, 0, left, right) * common(i, 1, top, bottom);
      const auto hides = shared / (row(4, i) + area - shared) > threshold_;
      if (!any_lane(hides)) continue;
      for (Index lane = 0; lane < std::min<Index>(kLanes<T>, count_ - i); ++lane) {
        if (hides[lane] && classes_[i + lane] == label) return false;
      }
    }
    for (Index k = 0; k < kRows; ++k) rows_[k * pitch_ + count_] = k < 4 ? corners[k] : area;
    classes_[count_++] = label;
    return true;
  }

 private:
  V row(Index k, Index first) const { return load<V>(rows_ + k * pitch_ + first); }

  // The length that some kept boxes share with [from, to] along an axis.
  V common(Index first, Index axis, T from, T to) const {
    const V low = row(axis, first), high = row(axis + 2, first);
    const V length = (high < to ? high : splat<V>(to)) - (low > from ? low : splat<V>(from));
    return length < 0 ? V{} : length;
  }

  T* rows_;
  Index* classes_;
  Index pitch_, count_ = 0;
  T threshold_;
};

template <typename T>
void suppress(const Call& call, Host& host) {
  const auto& plan = call.state<NmsPlan>();
  const Index candidates = plan.along.size, most = std::min(plan.most_kept, candidates);
  // Sorting and comparing take about this many times a copy's work for each box.
  const Index cost = 64 * candidates, tasks = plan.problems.tasks(cost).parts;
  const PerWorker<Ranked<T>> orders(host, candidates, tasks);
  const PerWorker<T> rows(host, Kept<T>::kRows * Kept<T>::pitch_for(most), tasks);
  const PerWorker<Index> labels(host, most, tasks);
  const T *boxes = data_of<T>(call.inputs["boxes"]), *scores = data_of<T>(call.inputs["scores"]);
  const Index* classes = data_of<Index>(call.inputs["classes"]);
  Index *indices = data_of<Index>(call.outputs["indices"]), *count = data_of<Index>(call.outputs["count"]);

  plan.problems.for_each_tile(host, cost, [&](const auto& problem, int worker) {
    const auto place = [&](Operand operand, Index i) {
      return problem.offsets[operand] + i * plan.along.strides[operand];
    };
    Ranked<T>*const order = orders[worker], *end = order;
    const T least = static_cast<T>(plan.score_threshold);
    for (Index i = 0; i < candidates; ++i) {
      const T score = scores[place(kScores, i)];
      if (least != least || score > least)
        *end++ = {static_cast<typename Ranked<T>::Key>(i), Ranked<T>::key_of(score, true)};
    }
    std::sort(order, end);

    std::fill_n(rows[worker], Kept<T>::kRows * Kept<T>::pitch_for(most), T{});
    Kept<T> kept(rows[worker], labels[worker], most, static_cast<T>(plan.iou_threshold));
    for (const Ranked<T>* next = order; next < end && kept.count() < most; ++next) {
      const T* box = boxes + place(kBoxes, next->index);
      const Index step = plan.corner_step, label = classes ? classes[place(kClasses, next->index)] : 0;
      if (kept.add({box[0], box[step], box[2 * step], box[3 * step]}, label))
        indices[place(kIndices, kept.count() - 1)] = next->index;
    }
    for (Index i = kept.count(); i < plan.most_kept; ++i) indices[place(kIndices, i)] = -1;
    count[problem.offsets[kCount]] = kept.count();
  });
}

}  // namespace

void prepare_nms(Planner& planner) {
  const auto [iou_threshold, score_threshold] = NmsParams::read(planner);
  const Tensor &boxes = planner.inputs["boxes"], &scores = planner.inputs["scores"];
  const Tensor& classes = planner.inputs["classes"];
  const Tensor &indices = planner.outputs["indices"], &count = planner.outputs["count"];
  const Index axis = count.rank();
  if (!planner.ok() || !count) return;

  const std::array strides{indices.strides.data(), count.strides.data(), boxes.strides.data(),
                           scores.strides.data(), classes.strides.data()};
  const Problems::Axis along{scores.shape[axis],
                             {indices.strides[axis], 0, boxes.strides[axis], scores.strides[axis],
                              classes ? classes.strides[axis] : 0}};
  const Problems problems = Problems::over(count.shape, strides, [](Index) { return true; });
  planner.keep(
      NmsPlan{problems, along, boxes.strides.back(), indices.shape[axis], iou_threshold, score_threshold});
}

void run_nms(const Call& call, Host& host) {
  with_float_type(call.inputs["boxes"].dtype, [&]<typename T>() { suppress<T>(call, host); });
}

}  // namespace visionops::VISIONOPS_ISA
