// Chooses the tiles of a map or a reduce.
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
  MapPlan plan;
  const MapParams map = MapParams::read(planner, plan.kept, plan.reduced);
  if (!planner.ok() || map.is_empty) return;
  const Program& program = map.program;
  plan.domain = program.domain;
  plan.sources = map.sources;
  plan.reduces = program.has_reductions;

  const Index tile = kMapTileBytes / size_of(plan.domain);
  if (!program.has_reductions) plan.kept.choose_tiles(tile, tile);
  const bool resident = !program.has_reductions || choose_reduce_tiles(plan, program, map.leader);
  plan.schedule = Schedule::of(planner, program, resident);
  planner.keep(plan);
}

}  // namespace visionops::VISIONOPS_ISA
