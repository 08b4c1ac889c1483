// Several convolutions in a row, such as a mobile network's pointwise, depthwise and pointwise block. They
// advance together, a few rows at a time, so that what lies between them never leaves L2.
#include "direct.h"
#include "epilogue.h"
#include "problems.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A worker's line buffers and all the weights share its L2 with the pixels that stream in and out.
constexpr Index kBufferBytes = 320 << 10;
constexpr Index kWeightBytes = 192 << 10;
// A smaller result stays in two threads' L2 anyway.
constexpr Index kLeastSparedBytes = 512 << 10;
// A step of fewer rows would spend its time on moving those that the next one needs again.
constexpr Index kFewestRows = 3;
// As a direct convolution's blocks.
constexpr Index kMostPixels = 1024;
// Neighbouring tasks both compute what their windows share. Strips may add this much to the work, and spare
// bands, which an idle thread can take over, this much more.
constexpr double kMostOverlap = 1.1, kSpareOverlap = 1.02;
constexpr Index kMostTasksPerThread = 4;
// To store a value and load it again, in multiplications.
constexpr double kTraffic = 8;

struct StagePlan {
  ConvolutionStage stage;
  EpiloguePlan epilogue;
  Pairing pairing;
  Slide rows, columns;
  // For each pixel of its result.
  Index floats;
  double work;
};

struct ChainPlan {
  std::span<const StagePlan> stages;
  // Of the last stage's result, whose rows are computed `step` at a time.
  Grid strips;
  Index step;

  // Calls visit(i, rows, columns) from the last stage to the first, with the most of each one's result that
  // so much of the last one's needs.
  template <typename Visit>
  void for_each_reach(Index rows, Index columns, const Visit& visit) const {
    for (Index i = std::ssize(stages) - 1; i >= 0; --i) {
      visit(i, rows, columns);
      rows = stages[i].rows.longest_reach(rows).size();
      columns = stages[i].columns.longest_reach(columns).size();
    }
  }

  bool has_room_for(Index last_rows) const {
    Index floats = 0;
    for_each_reach(last_rows, strips.columns.longest(),
                   [&](Index i, Index rows, Index columns) { floats += rows * columns * stages[i].floats; });
    return floats <= kBufferBytes / Index{sizeof(float)};
  }

  double work_of_task(const Grid& grid) const {
    double work = 0;
    for_each_reach(grid.rows.longest(), grid.columns.longest(),
                   [&](Index i, Index rows, Index columns) { work += stages[i].work * rows * columns; });
    return work;
  }

  // As wide as the buffers allow. Gives whether they are wide enough to pay.
  bool divide_into_strips() {
    const Image& y = stages.back().stage.params.y;
    strips = {{y.batch, y.batch}, {y.height}, {y.width}, {1}};
    step = std::min(kFewestRows, y.height);
    const double undivided = work_of_task(strips);
    for (Index& parts = strips.columns.parts; !has_room_for(step);) {
      if (parts == y.width) return false;
      parts = std::min(y.width, parts + 1 + parts / 4);
    }
    const Index most_rows = std::min(y.height, kMostPixels / strips.columns.longest());
    while (step < most_rows && has_room_for(step + 1)) ++step;
    return work_of_task(strips) * strips.columns.parts <= kMostOverlap * undivided;
  }

  // The strips in as many bands as finish soonest, or nearly.
  Grid tasks_for(Index threads) const {
    const auto finish_time = [&](const Grid& grid) {
      return ceil_div(grid.tasks(), threads) * work_of_task(grid);
    };
    Grid best = strips;
    double soonest = finish_time(best);
    for (Index each = 1; each <= kMostTasksPerThread && threads > 1; ++each) {
      Grid banded = strips;
      banded.rows.parts = std::clamp<Index>(each * threads / strips.tasks(), 1, strips.rows.size);
      soonest = std::min(soonest, finish_time(banded));
      if (finish_time(banded) <= kSpareOverlap * soonest) best = banded;
    }
    return best;
  }
};

// Only the first stage's x and the last one's y are tensors.
Convolution problem_of(const ConvolutionStage& stage, Operands inputs, Operands outputs, const Curve& curve) {
  ConvolutionCall call(stage.params, inputs, outputs);
  call.in.weight = inputs[stage.weight];
  call.in.bias = inputs[stage.bias];
  return Problems(call).forward({curve});
}

StagePlan plan_stage(Planner& planner, const Param& param, const ConvolutionStage& stage) {
  const EpiloguePlan epilogue = read_epilogue(planner, param, stage.params);
  if (epilogue.has_program()) planner.decline("a stage's epilogue is no curve");
  const Convolution problem = problem_of(stage, planner.inputs, planner.outputs, {});
  const Weights& weights = problem.weights;
  const Algorithm algorithm = choose_algorithm<float>(problem, winograd_setting(planner));
  if (!algorithm.is_direct()) planner.decline("a stage has a faster method");
  return {stage,
          epilogue,
          algorithm.pairing,
          problem.rows,
          problem.columns,
          Source<float>::pitch(weights.channels()),
          (kTraffic + weights.inputs.size * weights.taps()) * weights.channels()};
}

// The latest rows of a stage's result, in one task's columns. To that stage it is a Sink.
class LineBuffer {
 public:
  LineBuffer() = default;
  LineBuffer(float* data, Index capacity, const Target& target, Index image, Range columns)
      : data_(data),
        capacity_(capacity),
        channels_(target.view.channels.size),
        pitch_(Source<float>::pitch(channels_)),
        curve_(target.epilogue.curve),
        held_{{image, image + 1}, {}, columns, {}} {}

  // Makes room for `rows`, which begin and end no earlier than the last ones. Gives those that it lacks.
  Range advance(Range rows) {
    assert(rows.size() <= capacity_);
    if (rows.size() == 0) return {};
    Range& held = held_.rows;
    if (rows.begin >= held.end) held = {rows.begin, rows.begin};
    if (rows.end - held.begin > capacity_) {
      const Index length = held_.columns.size() * pitch_;
      std::copy(data_ + (rows.begin - held.begin) * length, data_ + held.size() * length, data_);
      held.begin = rows.begin;
    }
    return {std::exchange(held.end, rows.end), rows.end};
  }

  Patch<float> patch() const { return Patch<float>::holding(held_, data_, pitch_); }

  Patch<float> open(const Block& block, int) const {
    Patch<float> part = patch();
    part.data += block.channels.begin;
    return part;
  }

  // The last vector may be whole where it ends in a pixel's padding.
  Finish<float> finish(Range channels) const {
    constexpr Index N = kLanes<float>;
    const bool has_room =
        channels.end == channels_ && channels.begin + round_up(channels.size(), N) <= pitch_;
    return {nullptr, curve_, has_room ? N : (channels.size() - 1) % N + 1};
  }

  void close(const Block&, int) const {}

 private:
  float* data_;
  Index capacity_, channels_, pitch_;
  Curve curve_;
  Block held_;
};

struct Stage {
  Stage(Host& host, const Convolution& given, Pairing pairing, const Block& largest, bool is_last)
      : problem(given),
        largest(largest),
        panels(DirectConvolution<float>::panels_for(
            problem, pairing, is_last && !Sink<float>::can_be_in_place(problem.output))),
        direct(host, problem, panels, largest),
        lines(host, is_last ? 0 : largest.pixels() * Source<float>::pitch(problem.weights.channels())) {}

  Convolution problem;
  Block largest;
  Panels<float> panels;
  DirectConvolution<float> direct;
  PerWorker<float> lines;
};

}  // namespace

void prepare_chain(Planner& planner) {
  const std::span<const ConvolutionStage> stages = ConvolutionStage::read_all(planner);
  const std::span<StagePlan> plans = planner.array<StagePlan>(std::ssize(stages));
  double weights = 0, spared = 0;
  for (Index i = 0; i < std::ssize(plans) && planner.ok(); ++i) {
    const auto& [params, weight, bias] = stages[i];
    if (params.dtype != DType::kFloat32 || params.x.empty() || params.y.empty())
      return planner.decline("it takes only float32, and no empty image");
    plans[i] = plan_stage(planner, planner.params["stages"][i], stages[i]);
    weights += planner.inputs[weight].bytes();
    if (i > 0)
      spared += sizeof(float) * params.x.batch * params.x.height * params.x.width * params.x.channels;
  }
  if (!planner.ok()) return;
  if (weights > kWeightBytes) return planner.decline("its weights would crowd L2");
  if (spared < kLeastSparedBytes * (std::ssize(stages) - 1))
    return planner.decline("its stages' results stay in cache anyway");
  ChainPlan plan{plans, {}, 0};
  if (!plan.divide_into_strips()) return planner.decline("its windows overlap too much");
  planner.keep(plan);
}

void run_chain(const Call& call, Host& host) {
  const auto& plan = call.state<ChainPlan>();
  const Grid grid = plan.tasks_for(host.threads());
  const Index last = std::ssize(plan.stages) - 1, step = plan.step;
  std::array<std::optional<Stage>, ConvolutionStage::kMost> stages;
  plan.for_each_reach(step, grid.columns.longest(), [&](Index i, Index rows, Index columns) {
    const StagePlan& own = plan.stages[i];
    stages[i].emplace(host, problem_of(own.stage, call.inputs, call.outputs, own.epilogue.curve_for(call)),
                      own.pairing, Block{{0, 1}, {0, rows}, {0, columns}, {}}, i == last);
  });
  const Stage &front = *stages[0], &back = *stages[last];
  Block largest_input = front.direct.largest_input(front.largest);
  largest_input.channels = {0, front.problem.input.channels.size};
  const Index steps = grid.tasks() * ceil_div(grid.rows.longest(), step);
  const Source<float> source(host, front.problem.input, largest_input, steps);
  const Sink<float> sink(host, back.problem.output, true, back.largest.pixels(), back.panels.width());

  parallel(host, grid.tasks(), [&](Index task, int worker) {
    const Block whole = grid[task];
    std::array<Block, ConvolutionStage::kMost> blocks;
    std::array<LineBuffer, ConvolutionStage::kMost> buffers;
    Range columns = whole.columns;
    for (Index i = last; i >= 0; --i) {
      const Stage& stage = *stages[i];
      blocks[i] = {whole.batch, {}, columns, {0, stage.panels.count()}};
      if (i < last)
        buffers[i] = {stage.lines[worker], stage.largest.rows.size(), stage.problem.output, whole.batch.begin,
                      columns};
      if (columns.size() > 0) columns = stage.problem.columns.reach(columns);
    }

    for (Index row = whole.rows.begin; row < whole.rows.end; row += step) {
      blocks[last].rows = {row, std::min(row + step, whole.rows.end)};
      // Back to the first stage that has anything new to do, and then forward.
      Index i = last;
      for (; i > 0; --i) {
        blocks[i - 1].rows = buffers[i - 1].advance(stages[i]->problem.rows.reach(blocks[i].rows));
        if (blocks[i - 1].pixels() == 0) break;
      }
      for (; i <= last; ++i) {
        const DirectConvolution<float>& direct = stages[i]->direct;
        const Patch<float> input =
            i > 0 ? buffers[i - 1].patch() : source.fetch(direct.input_of(blocks[i]), worker);
        if (i < last) {
          direct.compute(blocks[i], input, buffers[i], worker);
        } else {
          direct.compute(blocks[i], input, sink, worker);
        }
      }
    }
  });
}

}  // namespace visionops::VISIONOPS_ISA
