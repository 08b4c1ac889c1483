// copy@1: transposes, slices, concatenation and padding. A task takes a block of the result, and fills it
// from every piece that reaches into it, so that the block is written in one visit.
#include "convert.h"
#include "strided_copy.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A block and its sources should stay in L2.
constexpr Index kBlockBytes = 64 << 10;
// A transposed source is read in runs of this length at least.
constexpr Index kShortestRunBytes = 256;

struct CopyPlan {
  std::span<const Piece> pieces;
  // A block's sizes.
  std::array<Index, kMaxRank> block;
  // y's axes, the innermost in memory first.
  std::array<Index, kMaxRank> order;
  bool has_gaps;
  alignas(8) std::byte fill[8];
};

void choose_blocks(CopyPlan& plan, const Operands& inputs, const Tensor& y) {
  const Index size = size_of(y.dtype);
  const std::span order(plan.order.data(), y.rank());
  for (Index axis = 0; axis < y.rank(); ++axis) order[axis] = axis;
  // A heap sort, which is a fraction of the usual one's code.
  std::ranges::partial_sort(order, order.end(), {}, [&](Index axis) { return y.strides[axis]; });

  plan.block.fill(1);
  Index elements = 1;
  const auto widen = [&](Index axis, Index wanted) {
    const Index others = elements / plan.block[axis];
    plan.block[axis] =
        std::clamp(std::min(wanted, kBlockBytes / size / others), plan.block[axis], y.shape[axis]);
    elements = others * plan.block[axis];
  };
  // Each source's inner axes, for as long as they continue one another.
  for (const Tensor& input : inputs) {
    for (Index run = 1; run * size < kShortestRunBytes;) {
      const Index axis = std::ranges::find(input.strides, run) - input.strides.begin();
      if (axis == input.rank()) break;
      widen(axis, ceil_div(kShortestRunBytes / size, run));
      run *= input.shape[axis];
    }
  }
  for (const Index axis : order) widen(axis, kMaxSize);
  // Blocks of equal sizes, in whole cache lines where they are longer than one.
  for (const Index axis : order) {
    const Index even = Split::at_most(y.shape[axis], plan.block[axis]).longest();
    plan.block[axis] = even * size > kCacheLine ? round_up(even, kCacheLine / size) : even;
  }
}

using Ranges = std::array<Range, kMaxRank>;

void copy_into(const Tensor& y, const Ranges& ranges, const Tensor& input, const Piece& piece) {
  Nest<2> nest;
  Index to = 0, from = 0;
  for (Index axis = y.rank() - 1; axis >= 0; --axis) {
    const Index start = piece.start[axis], step = piece.step[axis];
    Range own{ranges[axis].begin - start, ranges[axis].end - start};
    if (step > 1) own = {ceil_div(own.begin, step), ceil_div(own.end, step)};
    own = own.clipped(input.shape[axis]);
    if (own.size() == 0) return;
    nest.add({own.size(), {y.strides[axis] * step, input.strides[axis]}});
    to += (start + own.begin * step) * y.strides[axis];
    from += own.begin * input.strides[axis];
  }
  copy_strided(nest, y.dtype, y.data, to, input.data, from);
}

void fill(const Tensor& y, const Ranges& ranges, const std::byte* value) {
  Nest<2> nest;
  Index to = 0;
  for (Index axis = y.rank() - 1; axis >= 0; --axis) {
    nest.add({ranges[axis].size(), {y.strides[axis], 0}});
    to += ranges[axis].begin * y.strides[axis];
  }
  copy_strided(nest, y.dtype, y.data, to, value, 0);
}

}  // namespace

void prepare_copy(Planner& planner) {
  const auto [pieces, has_gaps, value] = CopyParams::read(planner);
  const Tensor& y = planner.outputs["y"];
  if (!planner.ok() || !y) return;

  CopyPlan plan{pieces, {}, {}, has_gaps, {}};
  const Vec<double> values = splat<Vec<double>>(value);
  store_matrix(reinterpret_cast<const double*>(&values), {1, 1, 1}, {plan.fill, y.dtype, 0, 0, 0});
  choose_blocks(plan, planner.inputs, y);
  planner.keep(plan);
}

void run_copy(const Call& call, Host& host) {
  const auto& plan = call.state<CopyPlan>();
  const Tensor& y = call.outputs["y"];
  Index blocks = 1;
  for (Index axis = 0; axis < y.rank(); ++axis) blocks *= ceil_div(y.shape[axis], plan.block[axis]);
  parallel(host, blocks, [&](Index block, int) {
    Ranges ranges;
    for (const Index axis : std::span(plan.order.data(), y.rank())) {
      const Index parts = ceil_div(y.shape[axis], plan.block[axis]), first = block % parts * plan.block[axis];
      ranges[axis] = Range{first, first + plan.block[axis]}.clipped(y.shape[axis]);
      block /= parts;
    }
    if (plan.has_gaps) fill(y, ranges, plan.fill);
    for (Index i = 0; i < call.inputs.size(); ++i) copy_into(y, ranges, call.inputs[i], plan.pieces[i]);
  });
}

}  // namespace visionops::VISIONOPS_ISA
