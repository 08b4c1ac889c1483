// Direct convolutions, for layers that would leave most of a GEMM tile empty. They read either layout as it
// is: a warp runs along the pixels of a plane, or along the channels of a pixel.
#pragma once

#include "access.cuh"
#include "thread_groups.cuh"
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
DEVICE void run(DirectConvolution<T, Outputs>, const DirectArguments& args) {
  using Sum = SumOf<T>;
  constexpr int kStripPixels = DirectConvolution<T, Outputs>::kStripPixels;
  const Axis& rows = args.windows.rows;
  const Axis& columns = args.windows.columns;
  DEBUG_ASSERT(size_of(args.windows.input.dtype) == sizeof(T));
  DEBUG_ASSERT(args.chunks == ceil_div(args.outputs, Outputs));
  DEBUG_ASSERT(args.strips == ceil_div<Count>(rows.places, kStripPixels));
  DEBUG_ASSERT(args.threads.items == args.windows.batch * args.strips * columns.places);
  DEBUG_ASSERT(args.threads.members / args.chunks * args.inputs == args.windows.input.channels);
  Digits block{blockIdx.x};
  const Windows windows(args.windows, block);
  const ThreadIndex thread(args.threads, block.rest);
  if (!thread.is_active) return;
  Digits item{thread.item};
  const Count across = item.take(columns.places);
  const Count down = item.take(args.strips) * kStripPixels;
  const Count image = item.rest;
  const auto [group, chunk] = args.chunks.divide(thread.member);
  const auto* weights = static_cast<const Vector<T, Outputs>*>(args.weights) + thread.member;

  const Count top = windows.rows.start(down);
  const Count stride = windows.rows.stride();
  const Count tap_pitch = args.inputs * args.threads.members;
  const Count row_pitch = columns.kernel * tap_pitch;

  Vector<Sum, Outputs> sums[kStripPixels] = {};
  for (Count input = 0; input < args.inputs; ++input) {
    const Plane<T> plane(args.windows, image * rows.inputs * columns.inputs, group * args.inputs + input);
    for (Count u = 0; u < windows.columns.taps; ++u) {
      const Count column = windows.columns.start(across) + u * columns.gap;
      if (column >= columns.inputs) continue;
      const Count first_weight = windows.columns.kernel_tap(u) * tap_pitch + input * args.threads.members;
      Sum values[kStripPixels];
      const auto value = [&](Count t, int i) { return plane(top + t * rows.gap + i * stride, column); };
      const auto accumulate = [&](Count t) {
        const Vector<T, Outputs> weight = weights[first_weight + windows.rows.kernel_tap(t) * row_pitch];
        UNROLLED for (int i = 0; i < kStripPixels; ++i) sums[i].add(values[i], weight.template as<Sum>());
      };
      if (rows.gap != stride) {
        for (Count t = 0; t < windows.rows.taps; ++t) {
          UNROLLED for (int i = 0; i < kStripPixels; ++i) values[i] = value(t, i);
          accumulate(t);
        }
        continue;
      }
      // Each tap meets what the tap above it met one output further down, so only one value is new.
      UNROLLED for (int i = 1; i < kStripPixels; ++i) values[i] = value(0, i - 1);
      for (Count t = 0; t < windows.rows.taps; ++t) {
        UNROLLED for (int i = 1; i < kStripPixels; ++i) values[i - 1] = values[i];
        values[kStripPixels - 1] = value(t, kStripPixels - 1);
        accumulate(t);
      }
    }
  }

  const Count output = chunk * Outputs;
  const Count channel = group * args.outputs + output;
  UNROLLED for (int i = 0; i < kStripPixels; ++i) {
    windows.with_output(image, down + i, across, [&](Count pixel) {
      write(args.target, pixel, channel, args.outputs - output, sums[i]);
    });
  }
}

template <typename T>
DEVICE void run(DirectWeightGradient<T>, const DirectGradientArguments& args) {
  using Sum = SumOf<T>;
  constexpr Count kPatch = DirectGradientArguments::kPatch;
  constexpr Count kTaps = kPatch * kPatch;
  const Axis& rows = args.windows.rows;
  const Axis& columns = args.windows.columns;
  DEBUG_ASSERT(size_of(args.windows.input.dtype) == sizeof(T) && args.dy.dtype == args.windows.input.dtype);
  DEBUG_ASSERT(args.threads.members == args.inputs * args.groups * args.outputs);
  DEBUG_ASSERT(args.patches_down * kPatch >= rows.kernel && args.patches_across * kPatch >= columns.kernel);
  DEBUG_ASSERT(runs_cover(args.threads, args.run, args.windows.places));
  const Windows windows(args.windows);
  Digits block{blockIdx.x};
  const Count left = block.take(args.patches_across) * kPatch;
  const Count top = block.take(args.patches_down) * kPatch;
  const ThreadIndex thread(args.threads, block.rest);
  Digits pair{thread.member};
  const Count output = pair.take(args.outputs);
  const Count group = pair.take(args.groups);
  const Count input = pair.rest;
  const auto has = [&](Count tap) {
    return top + tap / kPatch < rows.kernel && left + tap % kPatch < columns.kernel;
  };

  Sum sums[kTaps] = {};
  const Count first = thread.block_row * args.run;
  const Count end = thread.is_active ? minimum(first + args.run, args.windows.places) : 0;
  for (Count place = first + thread.group_in_block; place < end; place += args.threads.groups_per_block()) {
    const Origin window = windows.window(place);
    const Plane<T> plane(args.windows, window.image, group * args.inputs + input);
    const T dy = static_cast<const T*>(args.dy.data)[args.dy.offset(place, group * args.outputs + output)];
    UNROLLED for (Count tap = 0; tap < kTaps; ++tap) {
      const Count row = window.row + (top + tap / kPatch) * rows.gap;
      const Count column = window.column + (left + tap % kPatch) * columns.gap;
      if (has(tap) && column < columns.inputs) sums[tap] += static_cast<Sum>(dy) * plane(row, column);
    }
  }

  reduce_across_groups(args.threads, sums);
  if (!thread.is_active || thread.group_in_block > 0) return;
  UNROLLED for (Count tap = 0; tap < kTaps; ++tap) {
    const std::size_t row =
        (thread.block_row * rows.kernel + top + tap / kPatch) * columns.kernel + left + tap % kPatch;
    if (has(tap)) static_cast<Sum*>(args.partials)[row * args.threads.members + thread.member] = sums[tap];
  }
}

}  // namespace visionops::cuda
