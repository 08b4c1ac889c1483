// The kernels that move or add up values.
#pragma once

#include "access.cuh"
#include "teams.cuh"

namespace visionops::cuda {

template <typename Sum>
DEVICE void run(Rearrange<Sum>, const Rearranging& a) {
  const Seat seat(a.teams);
  if (!seat.is_taken) return;
  const auto [segment, quad] = a.segment_quads.divide(seat.member);
  const Count first = 4 * quad;

  Quad<Sum> sums{};
  if (first < a.from_segment && a.parts > 0) {
    Spot<4> spot = spot_in<4>(a.from, seat.item, segment * a.from_segment + first, a.from_segment - first);
    sums = read<Sum>(a.from, spot);
    for (Count part = 1; part < a.parts; ++part) {
      spot.offset += std::size_t{a.teams.items} * a.from.channels;
      sums += load<Sum>(a.from.data, a.from.dtype, spot);
    }
  }
  write(a.to, seat.item, segment * a.to_segment + first, a.to_segment - first, sums);
}

template <typename Sum>
DEVICE void run(SumPixels<Sum>, const Summing& a) {
  const Seat seat(a.teams);
  const Count channel = 4 * seat.member, available = a.from.channels - channel;
  const Count first = seat.block_row * a.run, end = seat.is_taken ? least(first + a.run, a.pixels) : 0;
  Quad<Sum> sums{};
  for (Count pixel = first + seat.team; pixel < end; pixel += a.teams.in_block()) {
    sums += read<Sum>(a.from, spot_in<4>(a.from, pixel, channel, available));
  }
  sum_over_teams(a.teams, sums.lanes);
  if (seat.is_taken && seat.team == 0) write(a.parts, seat.block_row, channel, available, sums);
}

// Calls `body` with this thread's weight: where it lies in the tensor, and in the packed form.
template <typename Body>
DEVICE void with_weight(const Repacking& a, const Body& body) {
  Digits index{blockIdx.x * blockDim.x + threadIdx.x};
  if (index.rest >= a.count) return;
  const Count output = index.take(a.outputs), group = index.take(a.groups), input = index.take(a.inputs);
  const Count tap = index.rest, column = index.take(a.columns), row = index.rest;
  const auto [segment, within] = a.segment.divide(input);
  const auto& t = a.in_tensor;
  const auto& p = a.in_packed;
  body(Spot<1>{output * t.output + group * t.group + input * t.input + column * t.column + row * t.row},
       Spot<1>{output * p.output + group * p.group + (segment * a.padded_segment + within) * p.input +
               tap * p.tap});
}

template <typename Sum>
DEVICE void run(Pack<Sum>, const Repacking& a) {
  with_weight(a, [&](Spot<1> in_tensor, Spot<1> in_packed) {
    store(a.packed, a.packed_dtype, in_packed, load<Sum>(a.tensor, a.tensor_dtype, in_tensor));
  });
}

template <typename Sum>
DEVICE void run(Unpack<Sum>, const Repacking& a) {
  with_weight(a, [&](Spot<1> in_tensor, Spot<1> in_packed) {
    const Sum* parts = static_cast<const Sum*>(a.packed) + in_packed.offset;
    Vector<Sum, 1> sum{};
    for (Count part = 0; part < a.parts; ++part) sum[0] += parts[part * a.in_packed.part];
    if (a.accumulate) sum += load<Sum>(a.tensor, a.tensor_dtype, in_tensor);
    store(a.tensor, a.tensor_dtype, in_tensor, sum);
  });
}

}  // namespace visionops::cuda
