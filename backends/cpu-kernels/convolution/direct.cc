// Direct convolution, plain or transposed. A task takes a block of the output, sorts its pixels into regions
// by the taps that they use, and passes them by each of its panels of weights.
#include "convolution.h"
#include "filter.h"
#include "lane_gather.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A block's input should stay in L2 beside a chunk of weights, and have enough pixels to pay for that chunk.
constexpr Index kPatchBytes = 256 << 10, kFewestPixels = 96, kMostPixels = 1024;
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
  const Index phases = std::min<Index>(rows.input_dilation * columns.input_dilation, 16);

  const Index pixels =
      std::clamp<Index>(kPatchBytes / sizeof(T) / depth / strides, kFewestPixels, kMostPixels) * phases;

  Grid grid = Grid::of(input.batch.size, rows.outputs, columns.outputs, panels.count(), pixels,
                       rows.kernel > 1 ? 6 : 1);
  if (apart) grid.channels.parts = std::min(panels.count(), weights.groups.size);
  const double work = rows.products() * columns.products() * input.batch.size * depth * panels.count();
  if (work > kWorkForOneThread)
    grid.balance(threads, lanewise ? 1 : 8 * phases, weights.groups.size > 1 ? 0.01 : 0.1);
  return grid;
}

// A worker's indirection buffer for the block that it is on.
class IndirectionBuffer {
 public:
  IndirectionBuffer(Host& host, const Convolution& problem, const Grid& grid)
      : rows_(problem.rows),
        columns_(problem.columns),
        runs_(host, grid.rows.longest() + grid.columns.longest()),
        regions_(host, grid.rows.longest() * grid.columns.longest()),
        offsets_(host, 2 * grid.most_pixels()) {}

  template <typename T>
  std::span<const Indirection> of(const Block& block, const Patch<T>& source, const Patch<T>& target,
                                  int worker) const {
    const auto row_runs = rows_.runs_by_output(block.rows, runs_[worker]);
    const auto column_runs = columns_.runs_by_output(block.columns, runs_[worker] + row_runs.size());
    Indirection* region = regions_[worker];
    Index *input_offsets = offsets_[worker], *output_offsets = input_offsets + block.pixels();
    const Index source_step = columns_.stride * source.column_step,
                target_step = columns_.input_dilation * target.column_step;
    for (const Slide::Run& down : row_runs) {
      for (const Slide::Run& across : column_runs) {
        const bool reads = down.taps > 0 && across.taps > 0;
        *region++ = {
            input_offsets,
            output_offsets,
            block.batch.size() * down.outputs * across.outputs,
            down.first_tap * columns_.kernel + across.first_tap,
            {down.taps, down.taps > 1 ? rows_.gap * source.row_step : 0, rows_.tap_step * columns_.kernel},
            {across.taps, columns_.gap * source.column_step, columns_.tap_step}};
        for (Index n = block.batch.begin; n < block.batch.end; ++n) {
          for (Index i = 0; i < down.outputs; ++i) {
            const Index from =
                reads ? source.offset(n, down.first_input + i * rows_.stride, across.first_input) : 0;
            const Index to =
                target.offset(n, down.first_output + i * rows_.input_dilation, across.first_output);
            for (Index j = 0; j < across.outputs; ++j) {
              *input_offsets++ = reads ? from + j * source_step : 0;
              *output_offsets++ = to + j * target_step;
            }
          }
        }
      }
    }
    return {regions_[worker], region};
  }

 private:
  const Slide &rows_, &columns_;
  PerWorker<Slide::Run> runs_;
  PerWorker<Indirection> regions_;
  PerWorker<Index> offsets_;
};

}  // namespace

template <typename T>
void convolve_directly(Host& host, const Convolution& problem, Pairing pairing) {
  const Slide &rows = problem.rows, &columns = problem.columns;
  const Panels<T> panels(problem.weights, pairing);
  const Filter<T> filter(host, problem.weights, panels, problem.bias, rows.most_taps() * columns.most_taps());
  const Grid grid = blocks_for(problem, panels, host.threads());
  const Block largest{{0, grid.batch.longest()},
                      rows.longest_reach(grid.rows.longest()),
                      columns.longest_reach(grid.columns.longest()),
                      panels.most_input_channels(grid.channels)};
  const Source<T> source(host, problem.input, largest, grid.tasks());
  const LaneGather<T> lane_gather(host, problem.weights, panels, largest.pixels());
  const Sink<T> sink(host, problem.output, panels.fill_vectors(), grid.most_pixels(), panels.width());
  const IndirectionBuffer indirection(host, problem, grid);

  parallel(host, grid.tasks(), [&](Index task, int worker) {
    Block block = grid[task];
    const Range own_panels = block.channels;
    const Block reach{block.batch, rows.reach(block.rows), columns.reach(block.columns),
                      panels.input_channels(own_panels)};
    const Patch<T> fetched = source.fetch(reach, worker);
    std::span<const Indirection> regions;
    for (Index panel = own_panels.begin; panel < own_panels.end; ++panel) {
      block.channels = panels.channels(panel);
      const Patch<T> from = lane_gather.for_panel(fetched, reach, panel, worker),
                     to = sink.open(block, worker);
      if (regions.empty()) regions = indirection.of(block, from, to, worker);
      filter.apply(panel, regions, from.data, lane_gather.input_step(), to.data, sink.bounds());
      sink.close(block, worker);
    }
  });
}

template void convolve_directly<float>(Host&, const Convolution&, Pairing);
template void convolve_directly<double>(Host&, const Convolution&, Pairing);
template void convolve_directly<std::uint32_t>(Host&, const Convolution&, Pairing);
template void convolve_directly<std::uint64_t>(Host&, const Convolution&, Pairing);

}  // namespace visionops::VISIONOPS_ISA
