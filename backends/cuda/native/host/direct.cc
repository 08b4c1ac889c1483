// Launches the direct kernels, for depthwise layers and narrow groups.
#include "problems.h"

namespace visionops::cuda {
namespace {

// Whether a thread can load the inputs of this many groups as one vector.
bool is_vectorisable(const Problem& p, Index groups) {
  const Weights& w = p.weights;
  return p.input.image.channels_last && w.inputs == 1 && w.outputs == 1 && w.groups % groups == 0;
}

// A warp runs along the channels where they are adjacent.
Count group_size(const View& input, int groups) {
  if (!input.channels_last()) return 1;
  return groups > 1 ? kDepthwiseGroupSize : kWarp;
}

template <typename T, int Outputs, int Groups = 1>
void launch_direct(Job& job, const Problem& p, const Target& target) {
  using K = DirectConvolution<T, Outputs, Groups>;
  const Weights& w = p.weights;
  const Form form{p.dtype, p.input.image.channels_last && w.inputs <= kMaxInterleavedInputs};
  const Count chunks = ceil_div(w.outputs, Outputs);
  const Count strips = ceil_div<Count>(p.windows.rows.places, K::kStripPixels);
  Sliding windows = p.windows;
  windows.input = p.input.in(form);
  const void* packed = pack(job, w, {form, {p.dtype, true, counted(w.outputs), chunks * Outputs}});
  const ThreadGroups threads =
      thread_groups_of(Index{windows.batch} * strips * windows.columns.places, w.groups / Groups * chunks,
                       group_size(windows.input, Groups));
  job.gpu.launch<K>(
      threads.blocks() * phases_of(windows),
      {windows, packed, counted(w.inputs), counted(w.outputs), chunks, strips, target, threads});
}

template <typename T, int Groups>
void launch_weight_gradient(Job& job, const Problem& p, StagedInput& dy) {
  constexpr Count kPatch = DirectGradientArguments::kPatch;
  const Weights& w = p.weights;
  const Form form{p.dtype, p.input.image.channels_last};
  const Packed packed{form, form};
  Sliding windows = p.windows;
  windows.input = p.input.in(form);
  const Count across = ceil_div(w.columns, kPatch);
  const Count down = ceil_div(w.rows, kPatch);
  ThreadGroups threads =
      thread_groups_of(0, w.inputs * w.groups / Groups * w.outputs, group_size(windows.input, Groups));
  const Index blocks = Index{threads.blocks_across} * across * down;
  const Count runs = runs_for(job, windows.places, blocks, kMinPixelsPerThread * threads.groups_per_block());
  threads.items = runs * threads.groups_per_block();
  void* partials = job.scratch(runs * packed.elements(w) * size_of(sums_of(p.dtype)));
  job.gpu.launch<DirectWeightGradient<T, Groups>>(
      blocks * runs, {windows, dy.in(form), counted(w.outputs), counted(w.groups), counted(w.inputs), across,
                      down, ceil_div(windows.places, runs), partials, threads});
  unpack(job, partials, runs, packed, w);
}

}  // namespace

void direct_convolution(Job& job, const Problem& p, const Target& target) {
  with_element(p.dtype, [&]<typename T>() {
    if constexpr (Listed<DirectConvolution<T, 1>>) {
      if (is_vectorisable(p, kLanes<T>)) return launch_direct<T, 1, kLanes<T>>(job, p, target);
      if (p.weights.outputs == 1) return launch_direct<T, 1>(job, p, target);
    }
    launch_direct<T, 4>(job, p, target);
  });
}

void direct_weight_gradient(Job& job, const Problem& p, StagedInput& dy) {
  with_element(p.dtype, [&]<typename T>() {
    if constexpr (Listed<DirectWeightGradient<T, 4>>) {
      if (is_vectorisable(p, 4)) return launch_weight_gradient<T, 4>(job, p, dy);
    }
    if constexpr (Listed<DirectWeightGradient<T>>) return launch_weight_gradient<T, 1>(job, p, dy);
    no_kernel();
  });
}

}  // namespace visionops::cuda
