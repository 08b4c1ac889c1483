// topk@1. A line streams past the worst of the best so far, which most elements fail a vector at a time.
#include "addon/native/primitives/ranking.h"
#include "nest.h"
#include "operands.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Candidates gather up to twice k and this many more, and are then cut back to k.
constexpr Index kSpareCandidates = 32;

enum Operand { kY, kX };

struct TopkPlan {
  Nest<2> lines;
  Nest<2>::Axis along;
  Index k;
  bool largest;

  Index capacity() const { return std::min(along.size, 2 * k + kSpareCandidates); }
};

// Leaves the best k at the front of `best`, in order.
template <typename T>
void select_line(const TopkPlan& plan, const T* x, Ranked<T>* best) {
  using V = Vec<T>;
  using Key = typename Ranked<T>::Key;
  const Index length = plan.along.size, step = plan.along.strides[kX], k = plan.k, capacity = plan.capacity();
  const bool largest = plan.largest;
  Index count = 0;
  for (; count < capacity; ++count)
    best[count] = {static_cast<Key>(count), Ranked<T>::key_of(x[count * step], largest)};

  for (Index i = capacity; i < length;) {
    std::nth_element(best, best + k - 1, best + count);
    const Ranked<T> worst = best[k - 1];
    const V bar = splat<V>(x[static_cast<Index>(worst.index) * step]);
    for (count = k; i < length && count + kLanes<T> <= capacity;) {
      const Index end = std::min<Index>(i + kLanes<T>, length);
      if (step == 1 && !any_lane(~(largest ? load<V>(x + i) <= bar : load<V>(x + i) >= bar))) i = end;
      for (; i < end; ++i) {
        best[count] = {static_cast<Key>(i), Ranked<T>::key_of(x[i * step], largest)};
        count += best[count].key < worst.key;
      }
    }
  }
  std::nth_element(best, best + k - 1, best + count);
  std::sort(best, best + k);
}

}  // namespace

void prepare_topk(Planner& planner) {
  const TopkParams params = TopkParams::read(planner);
  const Index axis = params.axis;
  const Tensor &x = planner.inputs["x"], &y = planner.outputs["y"];
  if (!planner.ok() || !y) return;
  const auto lines =
      Nest<2>::over(y.shape, {y.strides.data(), x.strides.data()}, [&](Index i) { return i != axis; });
  planner.keep(
      TopkPlan{lines, {x.shape[axis], {y.strides[axis], x.strides[axis]}}, y.shape[axis], params.largest});
}

void run_topk(const Call& call, Host& host) {
  const auto& plan = call.state<TopkPlan>();
  const Tensor& x = call.inputs["x"];
  Index* const y = data_of<Index>(call.outputs["y"]);
  // Sorting takes about this many times a copy's work for each candidate.
  constexpr Index kSortCost = 64;
  const Index cost = plan.along.size + kSortCost * plan.capacity();
  with_domain(x.dtype, [&]<typename T>() {
    const PerWorker<Ranked<T>> candidates(host, plan.capacity(), plan.lines.tasks(cost).parts);
    plan.lines.for_each_tile(host, cost, [&](const auto& line, int worker) {
      select_line(plan, data_of<T>(x) + line.offsets[kX], candidates[worker]);
      for (Index i = 0; i < plan.k; ++i)
        y[line.offsets[kY] + i * plan.along.strides[kY]] = candidates[worker][i].index;
    });
  });
}

}  // namespace visionops::VISIONOPS_ISA
