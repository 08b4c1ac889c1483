// map@1 and reduce@1. Either is one launch, unless its rows are too few and too long for that.
#include "map.h"

namespace visionops::cuda {
namespace {

// Blocks that would be idle each take a part of a row. So do as many as keep a thread's sum short.
Count parts_for(const Job& job, const MapArguments& args, Index blocks) {
  const Index items = ceil_div<Index>(args.reduced.items, args.fold.size());
  // Every block joins all the parts' totals again, which should not be more than its own work.
  const Index most = std::min<Index>(items / kFewestItemsPerSplit, std::sqrt(args.reduced.items));
  const Index filling = std::min(threads_to_fill(job) / kBlockThreads / blocks, most);
  return std::max({filling, ceil_div(items, kLongestChain), Index{1}});
}

template <typename T>
void launch_sections(Job& job, MapArguments args) {
  const Index row_blocks = ceil_div(args.kept.items, args.fold.rows_per_block());
  const Count sections = args.section_count;
  args.parts = parts_for(job, args, row_blocks);
  args.part_items = ceil_div(args.reduced.items, args.parts);

  constexpr Index kSlotBytes = kBlockThreads * 4 * sizeof(T);
  Index shared_bytes = args.fold.size() > 1 ? kFoldBytes<T> : 0;
  Index most_blocks = kMaxSize;
  if (shared_bytes + args.slots * kSlotBytes <= kPlainSharedBytes) {
    shared_bytes += args.slots * kSlotBytes;
  } else {
    most_blocks = std::min(kFarSlotBlocksEach * job.gpu.card().processors, row_blocks * args.parts);
    args.far_slots = job.scratch(most_blocks * args.slots * kSlotBytes);
  }

  const auto launch_up_to = [&](Count end) {
    args.section_count = end;
    args.stores = end == sections;
    args.launched_parts = end % 2 == 0 ? args.parts : 1;
    args.tasks = counted(row_blocks * args.launched_parts);
    args.blocks = std::min<Index>(args.tasks, most_blocks);
    if constexpr (Listed<Map<T>>) {
      if (sections == 1 && !args.are_quads_reduced)
        return job.gpu.launch<Map<T>>(args.blocks, args, shared_bytes);
    }
    job.gpu.launch<Reduce<T>>(args.blocks, args, shared_bytes);
  };
  if (args.parts > 1) {
    args.partials = job.scratch(Index{(sections - 1) / 2} * args.parts * args.kept.items * 4 * sizeof(T));
    for (Count end = 2; end < sections; end += 2) launch_up_to(end);
  }
  launch_up_to(sections);
}

}  // namespace

MapPlan MapPlan::make(Planner& planner, const MapParams& params, const MapAxes& kept, const MapAxes& reduced,
                      std::span<const DType> dtypes, bool accumulates) {
  require_countable(planner, reduced.elements(), "a row of the reduction has");
  const std::span operands = planner.array<MapOperand>(std::ssize(dtypes));
  if (!planner.ok()) return {};

  const bool along_rows =
      reduced.rank() > 0 && (kept.rank() == 0 || !MapAxes::is_inside(kept[0], reduced[0], params.leader));
  const MapAxes::Axis& inner = along_rows ? reduced[0] : kept[0];
  for (std::size_t k = 0; k < operands.size(); ++k) {
    MapOperand& operand = operands[k];
    operand.dtype = dtypes[k];
    operand.lane_step = inner.strides[k];
    for (int i = 0; i < kMaxRank; ++i) {
      operand.kept[i] = kept[i].strides[k];
      operand.reduced[i] = reduced[i].strides[k];
    }
    (along_rows ? operand.reduced : operand.kept)[0] = 4 * inner.strides[k];
  }
  return {MapCode::assemble(planner, params.program, params.sources, accumulates),
          params.sources,
          operands,
          extents_of(kept, along_rows ? 1 : 4),
          extents_of(reduced, along_rows ? 4 : 1),
          along_rows,
          counted(inner.size)};
}

void MapPlan::run(Job& job, const std::function<void*(Index)>& source, void* y) const {
  MapArguments args{};
  args.steps = job.table(code.steps);
  args.sections = job.table(code.sections);
  args.operands = job.table(operands);
  args.section_count = code.sections.size();
  args.slots = code.slots;
  args.y = sources.size();
  for (Count i = 0; i < args.y; ++i) args.data[i] = sources[i] < kMaxOperands ? source(sources[i]) : nullptr;
  args.data[args.y] = y;
  args.kept = kept;
  args.reduced = reduced;
  args.are_quads_reduced = are_quads_reduced;
  args.width = width;
  args.fold = fold_for(job, kept.items, reduced.items, !are_quads_reduced, 1);
  with_domain(code.domain, [&]<typename T>() { launch_sections<T>(job, args); });
}

void prepare_map(Planner& planner) {
  MapAxes kept, reduced;
  const MapParams params = MapParams::read(planner, kept, reduced);
  if (params.is_empty) return;
  const Tensor& y = planner.outputs["y"];
  if (y.accumulate && params.program.has_reductions) return planner.decline("a reduce cannot be added to");
  std::vector<DType> dtypes;
  for (const Index source : params.sources) dtypes.push_back(planner.inputs[source].dtype);
  dtypes.push_back(y.dtype);
  planner.keep(MapPlan::make(planner, params, kept, reduced, dtypes, y.accumulate));
}

void run_map(const Call& call, Job& job) {
  call.state<MapPlan>().run(
      job, [&](Index i) { return call.inputs[i].data; }, call.outputs["y"].data);
}

}  // namespace visionops::cuda
