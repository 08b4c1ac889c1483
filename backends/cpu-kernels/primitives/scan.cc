// scan@1: running sums. They are kept in 64 bits, so that a long line of floats does not drift.
#include "nest.h"
#include "operands.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Lines that lie side by side go together, a few cache lines of them.
constexpr Index kLinesTogether = 256;

enum Operand { kY, kX };

struct ScanPlan {
  Nest<2> lines;
  Nest<2>::Axis along;
};

template <typename T>
void scan(const Call& call, Host& host) {
  using Sum = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;
  using Sums = Vec<Sum>;
  const auto& plan = call.state<ScanPlan>();
  plan.lines.for_each_tile(host, plan.along.size, [&](const auto& tile, int) {
    T* y = data_of<T>(call.outputs["y"]) + tile.offsets[kY];
    const T* x = data_of<T>(call.inputs["x"]) + tile.offsets[kX];
    const auto [length, along, unused] = plan.along;
    if (tile.width == 1) {
      Sum sum = 0;
      for (Index p = 0; p < length; ++p) {
        sum += x[p * along[kX]];
        y[p * along[kY]] = static_cast<T>(sum);
      }
      return;
    }
    Sum sums[kLinesTogether] = {};
    for (Index p = 0; p < length; ++p) {
      for (Index i = 0; i < tile.width; i += kLanes<Sum>) {
        const Sums sum = load<Sums>(sums + i) + load<Sums>(x + p * along[kX] + i);
        store(sums + i, sum);
        store(y + p * along[kY] + i, sum, tile.width - i);
      }
    }
  });
}

}  // namespace

void prepare_scan(Planner& planner) {
  const Index axis = ScanParams::read(planner).axis;
  const Tensor &x = planner.inputs["x"], &y = planner.outputs["y"];
  if (!planner.ok() || !y) return;
  auto lines =
      Nest<2>::over(y.shape, {y.strides.data(), x.strides.data()}, [&](Index i) { return i != axis; });
  if (lines[0].strides == Nest<2>::Offsets{1, 1}) lines[0].chunk = std::min(lines[0].size, kLinesTogether);
  planner.keep(ScanPlan{lines, {y.shape[axis], {y.strides[axis], x.strides[axis]}}});
}

void run_scan(const Call& call, Host& host) {
  with_domain(call.outputs["y"].dtype, [&]<typename T>() { scan<T>(call, host); });
}

}  // namespace visionops::VISIONOPS_ISA
