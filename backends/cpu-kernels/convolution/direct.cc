// A direct convolution by itself, in blocks that are a task each.
#include "direct.h"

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

}  // namespace

template <typename T>
void convolve_directly(Host& host, const Convolution& problem, Pairing pairing) {
  assert(!problem.output.view.empty() && problem.output.view.channels.size == problem.weights.channels());
  assert(problem.input.rows.size == problem.rows.inputs &&
         problem.input.columns.size == problem.columns.inputs);
  const bool copies = !problem.input.is_tile<T>() || !Sink<T>::can_be_in_place(problem.output);
  const Panels<T> panels = DirectConvolution<T>::panels_for(problem, pairing, copies);
  const Grid grid = blocks_for(problem, panels, host.threads());
  const DirectConvolution<T> direct(host, problem, panels, grid.largest_block());
  Block largest_input = direct.largest_input(grid.largest_block());
  largest_input.channels = panels.most_input_channels(grid.channels);
  const Source<T> source(host, problem.input, largest_input, grid.tasks());
  const Sink<T> sink(host, problem.output, true, grid.most_pixels(), panels.width());
  parallel(host, grid.tasks(), [&](Index task, int worker) {
    const Block block = grid[task];
    direct.compute(block, source.fetch(direct.input_of(block), worker), sink, worker);
  });
}

template void convolve_directly<float>(Host&, const Convolution&, Pairing);
#if HAS_FLOAT64
template void convolve_directly<double>(Host&, const Convolution&, Pairing);
#endif
template void convolve_directly<std::uint32_t>(Host&, const Convolution&, Pairing);
template void convolve_directly<std::uint64_t>(Host&, const Convolution&, Pairing);

}  // namespace visionops::VISIONOPS_ISA
