// Convolutions that would leave most of a tile empty. They read either layout as it is: a warp runs along the
// pixels of a plane, or along the channels of a pixel.
#pragma once

#include "access.cuh"
#include "teams.cuh"
#include "windows.cuh"

namespace visionops::cuda {

// One channel of one image.
template <typename T>
struct Plane {
  DEVICE Plane(const Sliding& windows, Count first_pixel, Count channel)
      : first(static_cast<const T*>(windows.input.data) + windows.input.offset(first_pixel, channel)),
        step(windows.input.channels_last() ? windows.input.channels : 1),
        pitch(step * windows.columns.inputs),
        rows(windows.rows.inputs) {}

  // The column must lie inside. Rows outside are 0.
  DEVICE SumOf<T> operator()(Count row, Count column) const {
    return row < rows ? static_cast<SumOf<T>>(first[row * pitch + column * step]) : 0;
  }

  const T* first;
  const Count step, pitch, rows;
};

template <typename T, int Outputs>
DEVICE void run(ConvolveNarrow<T, Outputs>, const NarrowProduct& a) {
  using Sum = SumOf<T>;
  constexpr int kRows = ConvolveNarrow<T, Outputs>::kRows;
  const Axis &rows = a.windows.rows, &columns = a.windows.columns;
  Digits block{blockIdx.x};
  const Windows windows(a.windows, block);
  const Seat seat(a.teams, block.rest);
  if (!seat.is_taken) return;
  Digits item{seat.item};
  const Count across = item.take(columns.places), down = item.take(a.strips) * kRows, image = item.rest;
  const auto [group, chunk] = a.chunks.divide(seat.member);
  const auto* weights = static_cast<const Vector<T, Outputs>*>(a.weights) + seat.member;

  const Count top = windows.rows.start(down), stride = windows.rows.stride();
  const Count tap_pitch = a.inputs * a.teams.members, row_pitch = columns.kernel * tap_pitch;

  Vector<Sum, Outputs> sums[kRows] = {};
  for (Count input = 0; input < a.inputs; ++input) {
    const Plane<T> plane(a.windows, image * rows.inputs * columns.inputs, group * a.inputs + input);
    for (Count u = 0; u < windows.columns.taps; ++u) {
      const Count column = windows.columns.start(across) + u * columns.gap;
      if (column >= columns.inputs) continue;
      const Count first_weight = windows.columns.kernel_tap(u) * tap_pitch + input * a.teams.members;
      Sum values[kRows];
      const auto value = [&](Count t, int i) { return plane(top + t * rows.gap + i * stride, column); };
      const auto multiply = [&](Count t) {
        const Vector<T, Outputs> weight = weights[first_weight + windows.rows.kernel_tap(t) * row_pitch];
        UNROLLED for (int i = 0; i < kRows; ++i) sums[i].add(values[i], weight.template as<Sum>());
      };
      if (rows.gap != stride) {
        for (Count t = 0; t < windows.rows.taps; ++t) {
          UNROLLED for (int i = 0; i < kRows; ++i) values[i] = value(t, i);
          multiply(t);
        }
        continue;
      }
      // Each tap meets what the tap above it met one output further down, so only one value is new.
      UNROLLED for (int i = 1; i < kRows; ++i) values[i] = value(0, i - 1);
      for (Count t = 0; t < windows.rows.taps; ++t) {
        UNROLLED for (int i = 1; i < kRows; ++i) values[i - 1] = values[i];
        values[kRows - 1] = value(t, kRows - 1);
        multiply(t);
      }
    }
  }

  const Count output = chunk * Outputs, channel = group * a.outputs + output;
  UNROLLED for (int i = 0; i < kRows; ++i) {
    windows.with_output(image, down + i, across,
                        [&](Count pixel) { write(a.target, pixel, channel, a.outputs - output, sums[i]); });
  }
}

template <typename T>
DEVICE void run(CorrelateNarrow<T>, const NarrowCorrelation& a) {
  using Sum = SumOf<T>;
  constexpr Count kPatch = NarrowCorrelation::kPatch, kTaps = kPatch * kPatch;
  const Axis &rows = a.windows.rows, &columns = a.windows.columns;
  const Windows windows(a.windows);
  Digits block{blockIdx.x};
  const Count left = block.take(a.patches_across) * kPatch, top = block.take(a.patches_down) * kPatch;
  const Seat seat(a.teams, block.rest);
  Digits pair{seat.member};
  const Count output = pair.take(a.outputs), group = pair.take(a.groups), input = pair.rest;
  const auto has = [&](Count tap) {
    return top + tap / kPatch < rows.kernel && left + tap % kPatch < columns.kernel;
  };

  Sum sums[kTaps] = {};
  const Count first = seat.block_row * a.run,
              end = seat.is_taken ? least(first + a.run, a.windows.places) : 0;
  for (Count place = first + seat.team; place < end; place += a.teams.in_block()) {
    const Origin window = windows.window(place);
    const Plane<T> plane(a.windows, window.image, group * a.inputs + input);
    const T dy = static_cast<const T*>(a.dy.data)[a.dy.offset(place, group * a.outputs + output)];
    UNROLLED for (Count tap = 0; tap < kTaps; ++tap) {
      const Count row = window.row + (top + tap / kPatch) * rows.gap;
      const Count column = window.column + (left + tap % kPatch) * columns.gap;
      if (has(tap) && column < columns.inputs) sums[tap] += static_cast<Sum>(dy) * plane(row, column);
    }
  }

  sum_over_teams(a.teams, sums);
  if (!seat.is_taken || seat.team > 0) return;
  UNROLLED for (Count tap = 0; tap < kTaps; ++tap) {
    const std::size_t row =
        (seat.block_row * rows.kernel + top + tap / kPatch) * columns.kernel + left + tap % kPatch;
    if (has(tap)) static_cast<Sum*>(a.parts)[row * a.teams.members + seat.member] = sums[tap];
  }
}

}  // namespace visionops::cuda
