// Where the windows of a convolution lie, and the kernels that slide them without a GEMM.
#pragma once

#include "images.h"

namespace visionops::cuda {

// The outputs of a transposed axis fall into `stride` phases, each a plain convolution with some of the taps,
// so no inserted zero is ever multiplied. Any other axis has one phase.
struct Axis {
  Count inputs, outputs;
  Count kernel, stride, dilation, padding;
  bool transposed;
  Divisor phases;
  // The outputs of the longest phase.
  Divisor places;
  // From one tap of a phase to the next: in taps, and in inputs.
  Count tap_step, gap;
  // A phase has one of these two numbers of taps.
  Divisor max_taps, fewer_taps;
};

struct Sliding {
  View input;
  Count batch;
  Axis rows, columns;
  // The pixels of one phase, through the whole batch.
  Count places;
};

// A deformable convolution's offsets. An absent mask has no data.
struct Deformation {
  View offset, mask;
  // The vectors of the input's channels that share their offsets.
  Divisor field_vectors;
  // Those that share their group too.
  Divisor segment_vectors;
};

// Where a bilinear sample lies, and what weighs its four corners.
template <typename Sum>
struct Corners {
  // From the top left corner, as fractions.
  Sum down, right;
  Sum mask;
  // That corner's pixel, which may lie outside; and a bit for each corner that lies inside, row by row.
  Count first, inside;
};

// Direct convolution, for depthwise layers and others with few outputs to a group. A thread makes a strip of
// pixels, one below the other.
struct DirectArguments {
  Sliding windows;
  // [tap][input][group][output], with the outputs padded to whole chunks.
  const void* weights;
  Count inputs, outputs;
  Divisor chunks;
  Divisor strips;
  Target target;
  // Strips of pixels by chunks of outputs.
  ThreadGroups threads;
};

// A thread has `Outputs` of one group. Or, in a depthwise layer that is channels-last, it has the one output
// of each of several `Groups`, and loads their inputs as one vector.
template <typename T, int Outputs, int Groups = 1>
struct DirectConvolution : Kernel<DirectArguments> {
  static_assert(Outputs == 1 || Groups == 1);
  // 8 to 32 sums a thread, which keeps it within 128 registers. Not tuned on a card.
  static constexpr int kStripPixels = Outputs * Groups == 1 ? 8 : 4;
  static constexpr int kResidentBlocks = Groups > 1 ? 2 : 1;
};

// Its weight gradient. A thread adds up a patch of taps of one pair of channels, over a run of pixels.
struct DirectGradientArguments {
  // The side of a patch: the commonest kernel then takes one pass over the pixels.
  static constexpr Count kPatch = 3;

  Sliding windows;
  View dy;
  Divisor outputs, groups;
  Count inputs;
  Divisor patches_across, patches_down;
  Count run;
  // [run][tap][input][group][output]
  void* partials;
  // Its members are pairs of channels, or vectors of groups.
  ThreadGroups threads;
};

// `Groups` is as above.
template <typename T, int Groups = 1>
struct DirectWeightGradient : Kernel<DirectGradientArguments> {
  static constexpr int kSharedBytes = Arguments::kPatch * Arguments::kPatch * kThreads * sizeof(SumOf<T>);
};

// From the column matrix's gradient, for some pixels, to those of x, the offsets and the mask, each where it
// has data.
struct Col2imArguments {
  Sliding windows;
  Deformation deformation;
  // [pixel][group][tap][channel]
  const void* samples;
  Count first_pixel;
  Divisor pixels, group_vectors;
  // Like the input, and added to.
  void* dx;
  Target doffset, dmask;
  // Its items are samples. One thread group takes all their vectors.
  ThreadGroups threads;
};

template <typename T>
struct Col2im : Kernel<Col2imArguments> {};

}  // namespace visionops::cuda
