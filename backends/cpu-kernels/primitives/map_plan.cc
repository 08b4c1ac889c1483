// Checks a map or a reduce, and chooses its tiles.
#include "map_plan.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// The few tiles that a program has alive at once should stay in L1. On Ice Lake, half of these was 5 to 10%
// slower.
constexpr Index kMapTileBytes = 8 << 10, kReduceTileBytes = 16 << 10;
// Up to here, keeping a row's exponentials in L2 is cheaper than computing them in every pass.
constexpr Index kCostlyRowBytes = 64 << 10;
// Narrower columns would waste the hardware's prefetches.
constexpr Index kNarrowestBytes = 256;
// Rows are split when they give fewer tasks than this, into at most this many parts.
constexpr Index kFewestTasks = 16, kMostParts = 64;
// A broadcast view can have far more elements than a tensor.
constexpr double kMostElements = 0x1p48;

// The operand with the most elements of its own, whose order in memory the loops follow.
int leader_of(const MapPlan& plan, const Operands& inputs, const Tensor& y) {
  const auto distinct = [](const Tensor& tensor) {
    Index count = tensor.is_present();
    for (Index axis = 0; axis < tensor.rank(); ++axis)
      count *= tensor.strides[axis] != 0 ? tensor.shape[axis] : 1;
    return count;
  };
  int leader = plan.y();
  Index most = distinct(y);
  for (int i = 0; i < plan.y(); ++i) {
    const Index count = plan.sources[i] < kMaxOperands ? distinct(inputs[plan.sources[i]]) : 0;
    if (count <= most) continue;
    leader = i;
    most = count;
  }
  return leader;
}

std::span<const std::int16_t> sources_of(Planner& planner, const Program& program) {
  const std::span<std::int16_t> sources = planner.array<std::int16_t>(kMaxSources);
  if (!planner.ok()) return {};
  std::int16_t* end = sources.data();
  for (const Instruction& instruction : program.code) {
    const auto source = static_cast<std::int16_t>(instruction.op <= Op::kCoordinate ? instruction.value : -1);
    if (source >= 0 && std::find(sources.data(), end, source) == end) *end++ = source;
  }
  return {sources.data(), end};
}

// Whether a tile holds its rows whole.
bool choose_reduce_tiles(MapPlan& plan, const Program& program, int leader) {
  MapNest &kept = plan.kept, &reduced = plan.reduced;
  const Index size = size_of(plan.domain), elements = kReduceTileBytes / size;
  const Index longest_resident =
      program.has_costly_elements && !program.is_per_row ? kCostlyRowBytes / size : elements;
  const Index row = std::max<Index>(reduced.elements(), 1);

  if (kept.rank() > 0 && (reduced.rank() == 0 || MapNest::is_inside(kept[0], reduced[0], leader))) {
    plan.fold = Fold::kDownColumns;
    const Index narrowest = kNarrowestBytes / size;
    const bool fits = reduced.rank() <= 1 && row * std::min(narrowest, kept[0].size) <= longest_resident;
    // Rows that do not fit are read in the order of memory, a few at a time.
    const Index widest = fits ? std::max(narrowest, elements / row / narrowest * narrowest) : elements / 4;
    kept[0].chunk = std::clamp<Index>(kept[0].size, 1, widest);
    reduced[0].chunk = fits ? row : std::clamp<Index>(reduced[0].size, 1, elements / kept[0].chunk);
  } else if (reduced.rank() <= 1 && row <= longest_resident) {
    plan.fold = Fold::kAlongRows;
    reduced[0].chunk = row;
    kept[0].chunk = std::clamp<Index>(elements / row, 1, std::max<Index>(kept[0].size, 1));
  } else {
    plan.fold = Fold::kWholeTile;
    reduced.choose_tiles(elements, elements);
  }

  const Index by_work = row * kept[0].chunk / kTaskElements;
  if (kept.tiles() < kFewestTasks)
    plan.parts = std::clamp<Index>(std::min(by_work, reduced.tiles()), 1,
                                   kMostParts / std::max<Index>(kept.tiles(), 1));
  return reduced.tiles() == 1;
}

}  // namespace

void prepare_map(Planner& planner) {
  const Operands& inputs = planner.inputs;
  const Tensor& y = require_tensor(planner, planner.outputs, "y");
  const std::span<const Index> shape = planner.params["shape"].integers();
  const std::span<const Index> axes = planner.params["axes"].integers(0, y.rank() - 1);
  const Program program = Program::read(planner, planner.params["program"], inputs.size(), y.rank());
  const auto is_reduced = [&](Index axis) {
    return program.has_reductions && std::ranges::count(axes, axis) > 0;
  };

  planner.require(std::ssize(shape) == y.rank(), "y has the wrong rank");
  require_dtype(planner, y, is_float(program.domain) || !is_float(y.dtype));
  for (const Tensor& input : inputs) {
    require_shape(planner, input, shape);
    require_dtype(planner, input, is_float(program.domain) || !is_float(input.dtype));
  }
  double elements = 1;
  for (Index axis = 0; axis < y.rank() && planner.ok(); ++axis) {
    planner.require(y.shape[axis] == (program.is_per_row && is_reduced(axis) ? 1 : shape[axis]),
                    "y has the wrong shape");
    elements *= std::max<Index>(shape[axis], 1);
  }
  // Only an empty call has such sizes, and its other ones do not matter.
  const bool is_empty = std::ranges::count(shape, 0) > 0;
  if (elements > kMostElements && !is_empty) planner.too_large("the operands broadcast to too many elements");
  const auto sources = sources_of(planner, program);
  if (!planner.ok() || !y) return;

  const int operands = static_cast<int>(sources.size()) + 1;
  MapPlan plan{program.domain, {}, MapNest(operands),     MapNest(operands), Fold::kWholeTile,
               sources,        1,  program.has_reductions};
  for (Index i = y.rank() - 1; i >= 0; --i) {
    MapNest::Axis axis{is_empty && is_reduced(i) ? std::min<Index>(shape[i], 1) : shape[i]};
    for (int k = 0; k < plan.y(); ++k)
      axis.strides[k] =
          sources[k] < kMaxOperands ? inputs[sources[k]].strides[i] : sources[k] == kMaxOperands + i;
    axis.strides[plan.y()] = y.strides[i];
    (is_reduced(i) ? plan.reduced : plan.kept).add(axis);
  }
  const int leader = leader_of(plan, inputs, y);
  plan.kept.coalesce(leader);
  plan.reduced.coalesce(leader);

  const Index tile = kMapTileBytes / size_of(plan.domain);
  if (!program.has_reductions) plan.kept.choose_tiles(tile, tile);
  const bool resident = !program.has_reductions || choose_reduce_tiles(plan, program, leader);
  plan.schedule = Schedule::of(planner, program, resident);
  planner.keep(plan);
}

}  // namespace visionops::VISIONOPS_ISA
