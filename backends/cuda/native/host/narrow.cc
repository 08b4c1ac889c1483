// Launches the kernels for depthwise layers and narrow groups.
#include "problems.h"

namespace visionops::cuda {
namespace {

// With more inputs to a group, the threads of a warp would each read a cache line of their own.
constexpr Index kMostInterleavedInputs = 8;

template <typename K>
void launch_narrow(Job& job, const Problem& p, const Target& target, Count chunk) {
  const Weights& w = p.weights;
  const Form form{p.dtype, p.input.image.channels_last && w.inputs <= kMostInterleavedInputs};
  const Count chunks = ceil_div(w.outputs, chunk), strips = ceil_div<Count>(p.windows.rows.places, K::kRows);
  Sliding windows = p.windows;
  windows.input = p.input.in(form);
  const void* packed = pack(job, w, {form, {p.dtype, true, counted(w.outputs), chunks * chunk}});
  const Teams teams = teams_of(Index{windows.batch} * strips * windows.columns.places, w.groups * chunks,
                               windows.input.channels_last() ? kWarp : 1);
  job.gpu.launch<K>(teams.blocks() * phases_of(windows),
                    {windows, packed, counted(w.inputs), counted(w.outputs), chunks, strips, target, teams});
}

}  // namespace

void convolve_narrow(Job& job, const Problem& p, const Target& target) {
  with_element(p.dtype, [&]<typename T>() {
    if constexpr (Listed<ConvolveNarrow<T, 1>>) {
      if (p.weights.outputs == 1) return launch_narrow<ConvolveNarrow<T, 1>>(job, p, target, 1);
    }
    launch_narrow<ConvolveNarrow<T, 4>>(job, p, target, 4);
  });
}

void correlate_narrow(Job& job, const Problem& p, Picture& dy) {
  constexpr Count kPatch = NarrowCorrelation::kPatch;
  const Weights& w = p.weights;
  const Form form{p.dtype, p.input.image.channels_last};
  const Packed packed{form, form};
  Sliding windows = p.windows;
  windows.input = p.input.in(form);
  const Count across = ceil_div(w.columns, kPatch), down = ceil_div(w.rows, kPatch);
  Teams teams = teams_of(0, w.inputs * w.groups * w.outputs, windows.input.channels_last() ? kWarp : 1);
  const Index blocks = Index{teams.blocks_across} * across * down;
  const Count runs = runs_for(job, windows.places, blocks, 16 * teams.in_block());
  teams.items = runs * teams.in_block();
  void* parts = job.scratch(runs * packed.elements(w) * size_of(sums_of(p.dtype)));
  launch<CorrelateNarrow>(
      job, p.dtype, blocks * runs,
      NarrowCorrelation{windows, dy.in(form), counted(w.outputs), counted(w.groups), counted(w.inputs),
                        across, down, ceil_div(windows.places, runs), parts, teams});
  unpack(job, parts, runs, packed, w);
}

}  // namespace visionops::cuda
