// Images as kernels see them, and the kernels that only move or add up their values.
#pragma once

#include "numbers.h"

namespace visionops::cuda {

// Pixels are numbered through the whole batch.
struct View {
  void* data;
  DType dtype;
  Count channels;
  // From one channel to the next: an image's pixels in NCHW, and 1 in NHWC.
  Divisor plane;

  constexpr bool channels_last() const { return plane == 1; }

  constexpr std::size_t offset(Count pixel, Count channel) const {
    const auto [image, within] = plane.divide(pixel);
    return (std::size_t{image} * channels + channel) * plane + within;
  }
};

struct Nonlinearity {
  Activation::Kind kind = Activation::kNone;
  Real low = {}, high = {}, slope = {};
};

// With an activation, the values are gradients, which are taken back through it by way of its results `y`.
struct Source : View {
  Nonlinearity activation = {};
  void* y = nullptr;
};

// Receives activation(value + bias + residual). One that accumulates is its own residual.
struct Target : View {
  void* residual = nullptr;
  void* bias = nullptr;
  Nonlinearity activation = {};
  // Whether the bias and the residual are float16, even if the results are not yet rounded to that.
  bool has_half_addends = false;

  constexpr bool has_epilogue() const { return residual || bias || activation.kind != Activation::kNone; }
};

// A grid of items by members, such as pixels by quads of channels. Neighbouring threads form a thread group:
// they have one item, and neighbouring members. The group's size thus says along which of the two a warp's
// accesses run.
struct ThreadGroups {
  static constexpr Count kThreads = kBlockThreads;

  Count items, members;
  Count log_size;
  Divisor blocks_across;

  constexpr Count size() const { return 1u << log_size; }
  constexpr Count groups_per_block() const { return kThreads >> log_size; }
  constexpr Index blocks() const { return Index{ceil_div(items, groups_per_block())} * blocks_across; }
};

// Changes layout, dtype and padding. Channels come in segments, each cut short or filled up with zeros.
struct RearrangeArguments {
  Source from;
  // `from` holds this many batches of partial sums, which are added up in order.
  Count splits;
  Target to;
  Count from_segment, to_segment;
  Divisor segment_quads;
  // Pixels by quads.
  ThreadGroups threads;
};

template <typename Sum>
struct Rearrange : Kernel<RearrangeArguments> {};

// Each block adds up a run of pixels, for one pixel of `partials`.
struct SumPixelsArguments {
  Source from;
  Count pixels, run;
  Target partials;
  // Its members are quads.
  ThreadGroups threads;
};

template <typename Sum>
struct SumPixels : Kernel<SumPixelsArguments> {
  static constexpr int kSharedBytes = 4 * ThreadGroups::kThreads * sizeof(Sum);
};

// A memset, for CUDA graphs: every node is then a kernel, whose addresses may always be changed.
struct FillArguments {
  void* data;
  std::size_t bytes;
  std::uint8_t value;
};

struct Fill : Kernel<FillArguments> {
  static constexpr int kVectorsPerThread = 8;
  static constexpr int kBlockBytes = kThreads * kVectorsPerThread * kVectorBytes;
};

// Moves weights between a tensor and a packed form, in which segments of inputs are padded.
struct PackArguments {
  void *tensor, *packed;
  DType tensor_dtype, packed_dtype;
  Count count;
  Divisor outputs, groups, inputs, columns;
  Divisor segment;
  Count padded_segment;
  struct {
    Count output, group, input, column, row;
  } in_tensor;
  struct {
    std::size_t output, group, input, tap, split;
  } in_packed;
  // For unpacking: the packed forms that are added up, in order.
  Count splits = 1;
  bool accumulate = false;
};

template <typename Sum>
struct Pack : Kernel<PackArguments> {};
template <typename Sum>
struct Unpack : Kernel<PackArguments> {};

}  // namespace visionops::cuda
