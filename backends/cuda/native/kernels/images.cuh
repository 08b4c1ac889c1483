// The kernels that move or add up values.
#pragma once

#include "access.cuh"
#include "thread_groups.cuh"

namespace visionops::cuda {

template <typename Sum>
DEVICE void run(Rearrange<Sum>, const RearrangeArguments& args) {
  DEBUG_ASSERT(args.segment_quads == ceil_div(args.to_segment, 4));
  DEBUG_ASSERT(args.threads.members / args.segment_quads * args.to_segment == args.to.channels);
  // Only the first batch would be taken back through an activation.
  DEBUG_ASSERT(args.splits <= 1 || args.from.activation.kind == Activation::kNone);
  const ThreadIndex thread(args.threads);
  if (!thread.is_active) return;
  const auto [segment, quad] = args.segment_quads.divide(thread.member);
  const Count first = 4 * quad;

  Quad<Sum> sums{};
  if (first < args.from_segment && args.splits > 0) {
    Spot<4> spot =
        spot_in<4>(args.from, thread.item, segment * args.from_segment + first, args.from_segment - first);
    sums = read<Sum>(args.from, spot);
    for (Count split = 1; split < args.splits; ++split) {
      spot.offset += std::size_t{args.threads.items} * args.from.channels;
      sums += load<Sum>(args.from.data, args.from.dtype, spot);
    }
  }
  write(args.to, thread.item, segment * args.to_segment + first, args.to_segment - first, sums);
}

DEVICE void run(Fill, const FillArguments& args) {
  auto* bytes = static_cast<std::uint8_t*>(args.data);
  const std::uint32_t word = args.value * 0x01010101u;
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(bytes) % kVectorBytes == 0;
  std::size_t first = std::size_t{blockIdx.x} * Fill::kBlockBytes + threadIdx.x * kVectorBytes;
  ROLLED for (int i = 0; i < Fill::kVectorsPerThread; ++i, first += Fill::kThreads * kVectorBytes) {
    const std::size_t end = minimum(first + kVectorBytes, args.bytes);
    if (is_aligned && end == first + kVectorBytes) {
      vector_at<4>(reinterpret_cast<std::uint32_t*>(bytes + first)) = {word, word, word, word};
    } else {
      ROLLED for (std::size_t at = first; at < end; ++at) bytes[at] = args.value;
    }
  }
}

template <typename Sum>
DEVICE void run(SumPixels<Sum>, const SumPixelsArguments& args) {
  DEBUG_ASSERT(args.threads.members == ceil_div(args.from.channels, 4));
  DEBUG_ASSERT(runs_cover(args.threads, args.run, args.pixels));
  const ThreadIndex thread(args.threads);
  const Count channel = 4 * thread.member;
  const Count available = args.from.channels - channel;
  const Count first = thread.block_row * args.run;
  const Count end = thread.is_active ? minimum(first + args.run, args.pixels) : 0;
  Quad<Sum> sums{};
  for (Count pixel = first + thread.group_in_block; pixel < end; pixel += args.threads.groups_per_block()) {
    sums += read<Sum>(args.from, spot_in<4>(args.from, pixel, channel, available));
  }
  reduce_across_groups(args.threads, sums.lanes);
  if (thread.is_active && thread.group_in_block == 0)
    write(args.partials, thread.block_row, channel, available, sums);
}

// Calls `body` with this thread's weight: where it lies in the tensor, and in the packed form.
template <typename Body>
DEVICE void with_weight(const PackArguments& args, const Body& body) {
  DEBUG_ASSERT(args.inputs % args.segment == 0 && args.segment <= args.padded_segment);
  Digits index{blockIdx.x * blockDim.x + threadIdx.x};
  if (index.rest >= args.count) return;
  const Count output = index.take(args.outputs);
  const Count group = index.take(args.groups);
  const Count input = index.take(args.inputs);
  const Count tap = index.rest;
  const Count column = index.take(args.columns);
  const Count row = index.rest;
  const auto [segment, within] = args.segment.divide(input);
  const Count padded_input = segment * args.padded_segment + within;
  const auto& t = args.in_tensor;
  const auto& p = args.in_packed;
  body(Spot<1>{output * t.output + group * t.group + input * t.input + column * t.column + row * t.row},
       Spot<1>{output * p.output + group * p.group + padded_input * p.input + tap * p.tap});
}

template <typename Sum>
DEVICE void run(Pack<Sum>, const PackArguments& args) {
  with_weight(args, [&](Spot<1> in_tensor, Spot<1> in_packed) {
    store(args.packed, args.packed_dtype, in_packed, load<Sum>(args.tensor, args.tensor_dtype, in_tensor));
  });
}

template <typename Sum>
DEVICE void run(Unpack<Sum>, const PackArguments& args) {
  DEBUG_ASSERT(size_of(args.packed_dtype) == sizeof(Sum));
  with_weight(args, [&](Spot<1> in_tensor, Spot<1> in_packed) {
    const Sum* partials = static_cast<const Sum*>(args.packed) + in_packed.offset;
    Vector<Sum, 1> sum{};
    for (Count split = 0; split < args.splits; ++split) sum[0] += partials[split * args.in_packed.split];
    if (args.accumulate) sum += load<Sum>(args.tensor, args.tensor_dtype, in_tensor);
    store(args.tensor, args.tensor_dtype, in_tensor, sum);
  });
}

}  // namespace visionops::cuda
