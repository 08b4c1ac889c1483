// Launches the direct kernels, for depthwise layers and narrow groups.
#include "problems.h"

namespace visionops::cuda {
namespace {

template <typename K>
void launch_direct(Job& job, const Problem& p, const Target& target, Count chunk) {
  const Weights& w = p.weights;
  const Form form{p.dtype, p.input.image.channels_last && w.inputs <= kMaxInterleavedInputs};
  const Count chunks = ceil_div(w.outputs, chunk);
  const Count strips = ceil_div<Count>(p.windows.rows.places, K::kStripPixels);
  Sliding windows = p.windows;
  windows.input = p.input.in(form);
  const void* packed = pack(job, w, {form, {p.dtype, true, counted(w.outputs), chunks * chunk}});
  const ThreadGroups threads = thread_groups_of(Index{windows.batch} * strips * windows.columns.places,
                                                w.groups * chunks, windows.input.channels_last() ? kWarp : 1);
  job.gpu.launch<K>(
      threads.blocks() * phases_of(windows),
      {windows, packed, counted(w.inputs), counted(w.outputs), chunks, strips, target, threads});
}

}  // namespace

void direct_convolution(Job& job, const Problem& p, const Target& target) {
  with_element(p.dtype, [&]<typename T>() {
    if constexpr (Listed<DirectConvolution<T, 1>>) {
      if (p.weights.outputs == 1) return launch_direct<DirectConvolution<T, 1>>(job, p, target, 1);
    }
    launch_direct<DirectConvolution<T, 4>>(job, p, target, 4);
  });
}

void direct_weight_gradient(Job& job, const Problem& p, StagedInput& dy) {
  constexpr Count kPatch = DirectGradientArguments::kPatch;
  const Weights& w = p.weights;
  const Form form{p.dtype, p.input.image.channels_last};
  const Packed packed{form, form};
  Sliding windows = p.windows;
  windows.input = p.input.in(form);
  const Count across = ceil_div(w.columns, kPatch);
  const Count down = ceil_div(w.rows, kPatch);
  ThreadGroups threads =
      thread_groups_of(0, w.inputs * w.groups * w.outputs, windows.input.channels_last() ? kWarp : 1);
  const Index blocks = Index{threads.blocks_across} * across * down;
  const Count runs = runs_for(job, windows.places, blocks, kMinPixelsPerThread * threads.groups_per_block());
  threads.items = runs * threads.groups_per_block();
  void* partials = job.scratch(runs * packed.elements(w) * size_of(sums_of(p.dtype)));
  launch<DirectWeightGradient>(
      job, p.dtype, blocks * runs,
      DirectGradientArguments{windows, dy.in(form), counted(w.outputs), counted(w.groups), counted(w.inputs),
                              across, down, ceil_div(windows.places, runs), partials, threads});
  unpack(job, partials, runs, packed, w);
}

}  // namespace visionops::cuda
