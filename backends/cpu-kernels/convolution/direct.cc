// Direct convolution, plain or transposed. A task takes a block of the output, sorts its pixels into regions
// by the taps that they use, and passes them by each of its panels of weights.
#include "convolution.h"
#include "depthwise.h"
#include "indirection.h"
#include "lane_gather.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A block's input should stay in L2 beside a chunk of weights, and have enough pixels to pay for that chunk.
constexpr Index kPatchBytes = 256 << 10;
constexpr Index kFewestPixels = 96;
constexpr Index kMostPixels = 1024;
// A transposed layer's block grows by its phases, each of which uses few of the taps, up to those of
// stride 4.
constexpr Index kMostPhases = 16;
// Blocks are at least this tall, or most of the rows that they read would be shared with their neighbours.
constexpr Index kFewestRows = 6;
// Rough estimates for Grid::balance: a task fetches dense weights in the time of this many pixels, and its
// input in the time of this many panels. Groups share no input, so splitting them costs next to nothing.
constexpr double kWeightOverhead = 8;
constexpr double kInputOverhead = 0.1;
constexpr double kGroupedInputOverhead = 0.01;
// Less work than this, in vector multiplications, is done before a second thread could join in.
constexpr double kWorkForOneThread = 16384;

template <typename T>
Grid blocks_for(const Convolution& problem, const Panels<T>& panels, int threads) {
  const auto& [input, weights, rows, columns, output, bias] = problem;
  const bool lanewise = panels.pairing == Pairing::kLanewise;
  // Groups share no input, so a copied patch may as well hold one panel's.
  const bool apart = weights.groups.size > 1 && !(lanewise && input.is_tile<T>());
  const Index depth =
      lanewise ? weights.inputs.size * panels.width() : std::max<Index>(weights.inputs.size, 1);
  const Index strides = std::min(rows.stride, rows.kernel) * std::min(columns.stride, columns.kernel);
  const Index phases = std::min<Index>(rows.input_dilation * columns.input_dilation, kMostPhases);

  const Index pixels =
      std::clamp<Index>(kPatchBytes / sizeof(T) / depth / strides, kFewestPixels, kMostPixels) * phases;

  Grid grid = Grid::of(input.batch.size, rows.outputs, columns.outputs, panels.count(), pixels,
                       rows.kernel > 1 ? kFewestRows : 1);
  if (apart) grid.channels.parts = std::min(panels.count(), weights.groups.size);
  const double work = rows.products() * columns.products() * input.batch.size * depth * panels.count();
  if (work > kWorkForOneThread)
    grid.balance(threads, lanewise ? 1 : kWeightOverhead * phases,
                 weights.groups.size > 1 ? kGroupedInputOverhead : kInputOverhead);
  return grid;
}

// The tasks of a direct convolution, and their way to its input and output.
template <typename T>
class Blocks {
 public:
  Blocks(Host& host, const Convolution& problem, const Panels<T>& panels)
      : grid(blocks_for(problem, panels, host.threads())),
        largest_input{{0, grid.batch.longest()},
                      problem.rows.longest_reach(grid.rows.longest()),
                      problem.columns.longest_reach(grid.columns.longest()),
                      panels.most_input_channels(grid.channels)},
        source(host, problem.input, largest_input, grid.tasks()),
        sink(host, problem.output, true, grid.most_pixels(), panels.width()),
        problem_(problem),
        panels_(panels) {}

  // Its channels are panels.
  const Grid grid;
  const Block largest_input;
  const Source<T> source;
  const Sink<T> sink;

  Block input_of(const Block& block) const {
    return {block.batch, problem_.rows.reach(block.rows), problem_.columns.reach(block.columns),
            panels_.input_channels(block.channels)};
  }

 private:
  const Convolution& problem_;
  const Panels<T>& panels_;
};

void convolve_depthwise(Host& host, const Convolution& problem) {
  const DepthwiseFilter filter(host, problem.weights, problem.rows, problem.columns, problem.bias);
  // Where nothing is copied, wide panels walk through memory in order.
  const bool copies = !problem.input.is_tile<float>() || !Sink<float>::can_be_in_place(problem.output);
  const Panels<float> panels(problem.weights, Pairing::kLanewise,
                             copies ? Panels<float>::kWidest : filter.most_channels());
  const Blocks blocks(host, problem, panels);
  parallel(host, blocks.grid.tasks(), [&](Index task, int worker) {
    Block block = blocks.grid[task];
    const Range own_panels = block.channels;
    const Block reach = blocks.input_of(block);
    const Patch<float> fetched = blocks.source.fetch(reach, worker);
    for (Index panel = own_panels.begin; panel < own_panels.end; ++panel) {
      block.channels = panels.channels(panel);
      Patch<float> from = fetched;
      from.data += block.channels.begin - reach.channels.begin;
      filter.apply(block, from, blocks.sink.open(block, worker), blocks.sink.finish(block.channels));
      blocks.sink.close(block, worker);
    }
  });
}

}  // namespace

template <typename T>
void convolve_directly(Host& host, const Convolution& problem, Pairing pairing) {
  const Slide &rows = problem.rows, &columns = problem.columns;
  assert(!problem.output.view.empty() && problem.output.view.channels.size == problem.weights.channels());
  assert(problem.input.rows.size == rows.inputs && problem.input.columns.size == columns.inputs);
  if (std::is_same_v<T, float> && DepthwiseFilter::suits(problem.weights, rows, columns))
    return convolve_depthwise(host, problem);
  const Panels<T> panels(problem.weights, pairing);
  const Filter<T> filter(host, problem.weights, panels, problem.bias, rows.most_taps() * columns.most_taps());
  const Blocks blocks(host, problem, panels);
  const LaneGather<T> lane_gather(host, problem.weights, panels, blocks.largest_input.pixels());
  const IndirectionBuffer indirection(host, rows, columns, blocks.grid.largest_block());

  parallel(host, blocks.grid.tasks(), [&](Index task, int worker) {
    Block block = blocks.grid[task];
    const Range own_panels = block.channels;
    const Block reach = blocks.input_of(block);
    const Patch<T> fetched = blocks.source.fetch(reach, worker);
    std::span<const Indirection> regions;
    for (Index panel = own_panels.begin; panel < own_panels.end; ++panel) {
      block.channels = panels.channels(panel);
      const Patch<T> from = lane_gather.for_panel(fetched, reach, panel, worker);
      const Patch<T> to = blocks.sink.open(block, worker);
      if (regions.empty()) regions = indirection.of(block, from, to, worker);
      filter.apply(panel, regions, from.data, lane_gather.input_step(), to.data,
                   blocks.sink.finish(block.channels));
      blocks.sink.close(block, worker);
    }
  });
}

template void convolve_directly<float>(Host&, const Convolution&, Pairing);
#if HAS_FLOAT64
template void convolve_directly<double>(Host&, const Convolution&, Pairing);
#endif
template void convolve_directly<std::uint32_t>(Host&, const Convolution&, Pairing);
template void convolve_directly<std::uint64_t>(Host&, const Convolution&, Pairing);

}  // namespace visionops::VISIONOPS_ISA
