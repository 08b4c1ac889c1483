// The weights' gradient, directly. On the GEMM, a row is an input and a tap, B is dy, and the sum runs
// over a rectangle of pixels.
#include "../gemm/split_k.h"
#include "convolution.h"
#include "lane_gather.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A piece of the gradient stays in L2 while blocks of pixels pass by.
constexpr Index kPieceBytes = 160 << 10;
// A block's pixels are the K of its GEMMs. Sorted by output, a block breaks into regions, so it is made
// larger.
constexpr Index kBlockPixels = 128;
constexpr Index kRegionBlockPixels = 4 * kBlockPixels;
// Blocks are at least this tall, or most of the rows that they read would be shared with their neighbours.
constexpr Index kFewestRows = 4;
// With fewer inputs, one tap has too few rows to fill register tiles.
constexpr Index kFewestInputsByTap = 16;

}  // namespace

template <typename T>
void differentiate_weights_directly(Host& host, const WeightGradient& problem, Pairing pairing) {
  const Weights& weights = problem.weights;
  const Slide &rows = problem.rows, &columns = problem.columns;
  assert(pairing != Pairing::kDot && rows.input_dilation == 1 && columns.input_dilation == 1);
  assert(!problem.input.empty() && problem.dy.channels.size == weights.channels());
  const Panels<T> panels(weights, pairing);
  const Pieces pieces = Pieces::of(weights, panels, kPieceBytes / sizeof(T) / weights.taps());
  const bool lanewise = pairing == Pairing::kLanewise;
  const bool by_tap = !lanewise && weights.inputs.size >= kFewestInputsByTap;
  const Grid grid = Grid::of(problem.dy.batch.size, rows.outputs, columns.outputs, 1,
                             by_tap ? kBlockPixels : kRegionBlockPixels, rows.kernel > 1 ? kFewestRows : 1);

  const Range most_inputs = lanewise ? panels.most_input_channels({panels.count(), panels.count()})
                                     : Range{0, pieces.inputs.longest()};
  const Block largest{{0, grid.batch.longest()},
                      rows.longest_reach(grid.rows.longest()),
                      columns.longest_reach(grid.columns.longest()),
                      most_inputs};
  const Source<T> source(host, problem.input, largest, grid.tasks() * pieces.count());
  const LaneGather<T> lane_gather(host, weights, panels, largest.pixels());
  const PerWorker<T> dy_tiles(host, grid.most_pixels() * panels.width());
  const PerWorker<Slide::Run> runs(
      host, grid.rows.longest() + grid.columns.longest() + rows.kernel + columns.kernel);
  const Index most_rows = pieces.inputs.longest() * weights.taps();
  const Index panel_length = most_rows * panels.width();
  const PerWorker<Index> offsets(host, 2 * most_rows);

  const auto add_panel = [&](const Block& block, const Patch<T>& x, Index panel, Range inputs, T* sums,
                             int worker) {
    read_tile(problem.dy.crop(block), dy_tiles[worker], panels.width());
    const auto dy = Patch<T>::holding(block, dy_tiles[worker], panels.width());
    const Weights::Slice order = weights.slice(block.channels, inputs);
    const auto sort = by_tap ? &Slide::runs_by_tap : &Slide::runs_by_output;
    const auto row_runs = (rows.*sort)(block.rows, runs[worker]);
    const auto column_runs = (columns.*sort)(block.columns, runs[worker] + row_runs.size());
    Index* input_offsets = offsets[worker];
    Index* output_offsets = input_offsets + most_rows;
    Prefetcher none;
    for (const Slide::Run& down : row_runs) {
      for (const Slide::Run& across : column_runs) {
        Index count = 0;
        for (Index i = 0; i < down.taps; ++i) {
          for (Index j = 0; j < across.taps; ++j) {
            const Index from = x.offset(block.batch.begin, down.first_input + i * rows.gap,
                                        across.first_input + j * columns.gap);
            const Index tap =
                weights.stored_tap((down.first_tap + i) * columns.kernel + across.first_tap + j);
            for (Index input = 0; input < inputs.size(); ++input, ++count) {
              input_offsets[count] = from + input * lane_gather.input_step();
              output_offsets[count] = (tap * order.tap_step + input * order.input_step) * panels.width();
            }
          }
        }
        if (count == 0) continue;
        gemm<T>(pairing,
                {.a = x.data,
                 .a_rows = input_offsets,
                 .b = dy.data + dy.offset(block.batch.begin, down.first_output, across.first_output),
                 .c = sums,
                 .c_rows = output_offsets,
                 .rows = count,
                 .vectors = panels.vectors(panel),
                 .loops = {Loop{across.outputs, columns.stride * x.column_step, dy.column_step},
                           Loop{down.outputs, down.outputs > 1 ? rows.stride * x.row_step : 0, dy.row_step},
                           Loop{block.batch.size(), x.batch_step, dy.batch_step}},
                 .finish = {.addend = sums}},
                none);
      }
    }
  };

  const auto add = [&](Index piece, Index task, T* sums, int worker) {
    const Range own_panels = pieces.panels_of(piece);
    const Range inputs = pieces.inputs_of(piece);
    Block block = grid[task];
    Block reach{block.batch, rows.reach(block.rows), columns.reach(block.columns),
                panels.input_channels(own_panels)};
    if (!lanewise) reach.channels = {reach.channels.begin + inputs.begin, reach.channels.begin + inputs.end};
    Patch<T> x = source.fetch(reach, worker);
    if (lanewise) x = lane_gather.for_panel(x, reach, own_panels.begin, worker);
    for (Index panel = own_panels.begin; panel < own_panels.end; ++panel, sums += panel_length) {
      block.channels = panels.channels(panel);
      add_panel(block, x, panel, inputs, sums, worker);
    }
  };

  const auto finish = [&](Index piece, const T* sums, int) {
    const Range own_panels = pieces.panels_of(piece);
    for (Index panel = own_panels.begin; panel < own_panels.end; ++panel, sums += panel_length) {
      const ImageView view = weights.slice(panels.channels(panel), pieces.inputs_of(piece)).view;
      write_tile(sums, panels.width(), {view, problem.accumulate});
    }
  };

  SplitK<T>(host, pieces.count(), pieces.panels.longest() * panel_length, grid.tasks()).run(add, finish);
}

template void differentiate_weights_directly<float>(Host&, const WeightGradient&, Pairing);
#if HAS_FLOAT64
template void differentiate_weights_directly<double>(Host&, const WeightGradient&, Pairing);
#endif

}  // namespace visionops::VISIONOPS_ISA
