#include "images.h"

namespace visionops::cuda {
namespace {

void rearrange(Job& job, const Source& from, Count splits, Count from_segment, const Target& to,
               Count to_segment, Index pixels) {
  // With no padding to add or drop, quads may run across segments.
  if (from_segment == to_segment) {
    from_segment = to.channels;
    to_segment = to.channels;
  }
  const Count quads = ceil_div(to_segment, 4);
  const ThreadGroups threads =
      thread_groups_of(pixels, Index{quads} * (to.channels / to_segment), thread_group_size(from, to));
  launch<Rearrange>(job, sums_of(to.dtype), threads.blocks(),
                    RearrangeArguments{from, splits, to, from_segment, to_segment, quads, threads});
}

void differentiate_bias(Job& job, const ConvolutionCall& call) {
  if (is_empty(call.y)) return job.clear_unless_accumulating(call.out.bias);
  const Source dy = sum_gradient(call);
  const DType sums = sums_of(call.dtype);
  const Index pixels = pixels_of(call.y);
  ThreadGroups threads = thread_groups_of(0, ceil_div(dy.channels, 4), thread_group_size(dy, dy));
  const Count runs =
      runs_for(job, pixels, threads.blocks_across, kMinPixelsPerThread * threads.groups_per_block());
  threads.items = runs * threads.groups_per_block();
  const View partials{job.scratch(Index{runs} * dy.channels * size_of(sums)), sums, dy.channels, 1};
  launch<SumPixels>(
      job, sums, threads.blocks(),
      SumPixelsArguments{dy, counted(pixels), counted(ceil_div(pixels, runs)), {partials}, threads});
  reduce_splits(job, {partials}, runs, target_of(call.out.bias, {1, call.y.channels, 1, 1, true}), 1);
}

}  // namespace

View view_of(void* data, DType dtype, const Image& image) {
  const Index plane = image.channels_last || is_empty(image) ? 1 : image.height * image.width;
  return {data, dtype, counted(image.channels), counted(plane)};
}

Target target_of(const Tensor& tensor, const Image& image) {
  return {view_of(tensor, image), tensor.accumulate ? tensor.data : nullptr};
}

Target forward_target(const ConvolutionCall& call) {
  return {view_of(call.out.y, call.y), call.in.residual.data, call.in.bias.data,
          nonlinearity_of(call.activation), call.dtype == DType::kFloat16};
}

Source sum_gradient(const ConvolutionCall& call) {
  return {view_of(call.in.dy, call.y), nonlinearity_of(call.activation), call.in.y.data};
}

ThreadGroups thread_groups_of(Index items, Index members, Count size) {
  size = std::min(size, std::bit_ceil(counted(members)));
  return {counted(items), counted(members), static_cast<Count>(std::countr_zero(size)),
          counted(ceil_div(members, size))};
}

// Between layouts, a warp has 8 pixels by 16 channels: whole sectors on both sides. In NHWC alone, 8
// quads are a cache line.
Count thread_group_size(const View& a, const View& b) {
  if (a.channels_last() != b.channels_last()) return 4;
  return a.channels_last() ? 8 : 1;
}

Form Form::of_vectors(DType dtype, Index segment) {
  return {dtype, true, counted(segment), counted(ceil_div(segment, lanes_of(dtype)) * lanes_of(dtype))};
}

Image Form::of(const Image& image) const {
  return {image.batch, image.channels / segment * padded, image.height, image.width, channels_last};
}

View StagedInput::in(const Form& form) {
  View wanted = view_of(source_.data, form.dtype, form.of(image));
  // One channel lies alike in both layouts.
  const bool same_order = wanted.plane == source_.plane || wanted.channels == 1;
  if (same_order && wanted.dtype == source_.dtype && wanted.channels == source_.channels &&
      source_.activation.kind == Activation::kNone) {
    return wanted;
  }
  if (copied_form_ != form) {
    wanted.data = job_.scratch(form.bytes(image));
    rearrange(job_, source_, 1, form.segment, {wanted}, form.padded, pixels_of(image));
    copied_form_ = form;
    copy_ = wanted;
  }
  return copy_;
}

void reduce_splits(Job& job, const Source& from, Count splits, const Target& to, Index pixels,
                   const Form& padding) {
  rearrange(job, from, splits, padding.padded, to, padding.segment, pixels);
}

// Enough to fill the card. Long sums are cut in any case, since their rounding errors grow with them.
Count runs_for(const Job& job, Index pixels, Index blocks, Index shortest_run) {
  const Index filling = std::min(kSumBlocksEach * job.gpu.card().processors / blocks, pixels / shortest_run);
  const Index accurate = std::min(ceil_div(pixels, kMaxRunPixels), kMaxSumBlocks / blocks);
  return std::max({filling, accurate, Index{1}});
}

void differentiate_epilogue(Job& job, const ConvolutionCall& call) {
  if (call.out.bias) differentiate_bias(job, call);
  if (call.out.residual)
    reduce_splits(job, sum_gradient(call), 1, target_of(call.out.residual, call.y), pixels_of(call.y));
}

}  // namespace visionops::cuda
