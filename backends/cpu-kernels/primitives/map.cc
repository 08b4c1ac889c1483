// map@1 and reduce@1: every elementwise operator, the reductions, softmax and the normalisations.
#include "interpreter.h"
#include "map_plan.h"

namespace visionops::VISIONOPS_ISA {
namespace {

using Tile = MapNest::Tile;

// About this many passes over L1 take as long as a copy does.
constexpr Index kStepsPerCopy = 4;

// A tile's matrices in the call's tensors.
class Matrices {
 public:
  Matrices(const Call& call, const MapPlan& plan, const MapNest::Axis& across, const MapNest::Axis& down)
      : plan_(plan) {
    for (int i = 0; i < plan.y(); ++i) {
      const Tensor& tensor = call.inputs[plan.sources[i] < kMaxOperands ? plan.sources[i] : -1];
      sources[plan.sources[i]] = {tensor.data, tensor.dtype, 0, across.strides[i], down.strides[i]};
    }
    const Tensor& result = call.outputs["y"];
    y = {result.data, result.dtype, 0, across.strides[plan.y()], down.strides[plan.y()]};
  }

  void move_to(const Tile& kept, const Tile& reduced) {
    for (int i = 0; i < plan_.y(); ++i)
      sources[plan_.sources[i]].offset = kept.offsets[i] + reduced.offsets[i];
    y.offset = kept.offsets[plan_.y()] + reduced.offsets[plan_.y()];
  }

  Matrix sources[kMaxSources], y;

 private:
  const MapPlan& plan_;
};

template <typename T>
void map(const Call& call, const MapPlan& plan, Host& host) {
  const MapNest& nest = plan.kept;
  const Pass& pass = plan.schedule.passes[0];
  const Split tasks = nest.tasks(std::ssize(pass.of_elements) / kStepsPerCopy);
  const typename Interpreter<T>::Memory memory(
      host, plan.schedule, {plan.schedule, tile_shape<T>(nest[1].chunk, nest[0].chunk), 1}, tasks.parts);
  const bool accumulate = call.outputs["y"].accumulate;
  parallel(host, tasks.parts, [&](Index task, int worker) {
    Interpreter<T> interpreter(memory, worker);
    Matrices matrices(call, plan, nest[0], nest[1]);
    interpreter.run_rows(pass, 1);
    static constexpr Tile kOrigin{};
    for (Index index = tasks[task].begin, end = tasks[task].end; index < end; ++index) {
      const Tile tile = nest.tile(index);
      matrices.move_to(tile, kOrigin);
      interpreter.run_last(matrices.sources, tile_shape<T>(tile.rows, tile.width), matrices.y, accumulate);
    }
  });
}

template <typename T>
class Reduce {
 public:
  Reduce(const Call& call, const MapPlan& plan, Host& host)
      : call_(call),
        plan_(plan),
        host_(host),
        passes_(plan.schedule.passes),
        accumulate_(call.outputs["y"].accumulate),
        registers_(plan.schedule, tile_shape<T>(down().chunk, across().chunk), plan.kept[0].chunk),
        memory_(host, plan.schedule, registers_, plan.kept.tiles() * plan.parts) {}

  // A task takes its rows through all passes, so that the later ones find them in its cache.
  void by_rows() const {
    const Split tasks = plan_.kept.tasks(plan_.reduced.elements());
    parallel(host_, tasks.parts, [&](Index task, int worker) {
      Worker own(*this, worker);
      for (Index index = tasks[task].begin, end = tasks[task].end; index < end; ++index) {
        const Tile rows = plan_.kept.tile(index);
        for (const Pass& pass : passes_) {
          own.interpreter.run_rows(pass, rows.width);
          own.sweep(pass, rows, {0, plan_.reduced.tiles()}, own.interpreter.own_rows());
        }
      }
    });
  }

  // Few long rows: in each pass, tasks take parts of them, whose totals are then merged in order.
  void by_parts() const {
    const Index parts = plan_.parts, groups = plan_.kept.tiles();
    const Split tiles{plan_.reduced.tiles(), parts};
    const Scratch<T> totals(host_, groups * parts * registers_.row_values);
    const auto totals_of = [&](Index group, Index part) {
      return totals.data() + (group * parts + part) * registers_.row_values;
    };
    for (const Pass& pass : passes_) {
      const bool stores_rows = plan_.schedule.is_per_row && &pass == &passes_.back();
      parallel(host_, 1, [&](Index, int worker) {
        Worker own(*this, worker);
        for (Index group = 0; group < groups; ++group) {
          const Tile rows = plan_.kept.tile(group);
          own.interpreter.read_rows_from(totals_of(group, 0));
          for (Index part = 1; part < parts && &pass != &passes_[0]; ++part)
            own.interpreter.merge((&pass)[-1], rows.width, totals_of(group, part), totals_of(group, 0));
          own.interpreter.run_rows(pass, rows.width);
          if (stores_rows) own.sweep(pass, rows, {}, nullptr);
        }
      });
      parallel(host_, stores_rows ? 0 : groups * parts, [&](Index task, int worker) {
        const Index group = task / parts, part = task % parts;
        Worker own(*this, worker);
        own.interpreter.read_rows_from(totals_of(group, 0));
        own.sweep(pass, plan_.kept.tile(group), tiles[part], totals_of(group, part));
      });
    }
  }

 private:
  const MapNest::Axis& across() const {
    return plan_.fold == Fold::kDownColumns ? plan_.kept[0] : plan_.reduced[0];
  }
  const MapNest::Axis& down() const {
    if (plan_.fold == Fold::kWholeTile) return plan_.reduced[1];
    return plan_.fold == Fold::kDownColumns ? plan_.reduced[0] : plan_.kept[0];
  }

  TileShape shape_of(const Tile& rows, const Tile& part) const {
    if (plan_.fold == Fold::kWholeTile) return tile_shape<T>(part.rows, part.width);
    if (plan_.fold == Fold::kDownColumns) return tile_shape<T>(part.width, rows.width);
    return tile_shape<T>(rows.width, part.width);
  }

  struct Worker {
    Worker(const Reduce& reduce, int worker)
        : reduce(reduce),
          interpreter(reduce.memory_, worker, reduce.plan_.fold),
          matrices(reduce.call_, reduce.plan_, reduce.across(), reduce.down()) {}

    // One pass over some tiles of some rows.
    void sweep(const Pass& pass, const Tile& rows, Range tiles, T* totals) {
      const MapPlan& plan = reduce.plan_;
      const bool is_last = &pass == &reduce.passes_.back();
      if (is_last && plan.schedule.is_per_row) {
        const Matrix y{matrices.y.data, matrices.y.dtype, rows.offsets[plan.y()],
                       plan.kept[0].strides[plan.y()], 0};
        return interpreter.store_rows(rows.width, y, reduce.accumulate_);
      }
      if (tiles.size() == 0) interpreter.clear_totals(pass, rows.width, totals);
      for (Index index = tiles.begin; index < tiles.end; ++index) {
        const Tile part = plan.reduced.tile(index);
        matrices.move_to(rows, part);
        if (is_last) {
          interpreter.run_last(matrices.sources, reduce.shape_of(rows, part), matrices.y, reduce.accumulate_);
        } else {
          interpreter.run_elements(pass, matrices.sources, reduce.shape_of(rows, part), totals,
                                   index == tiles.begin);
        }
      }
    }

    const Reduce& reduce;
    Interpreter<T> interpreter;
    Matrices matrices;
  };

  const Call& call_;
  const MapPlan& plan_;
  Host& host_;
  std::span<const Pass> passes_;
  bool accumulate_;
  Registers<T> registers_;
  typename Interpreter<T>::Memory memory_;
};

}  // namespace

void run_map(const Call& call, Host& host) {
  const auto& plan = call.state<MapPlan>();
  with_domain(plan.domain, [&]<typename T>() {
    if (!plan.reduces) return map<T>(call, plan, host);
    const Reduce<T> reduce(call, plan, host);
    plan.parts > 1 ? reduce.by_parts() : reduce.by_rows();
  });
}

}  // namespace visionops::VISIONOPS_ISA
