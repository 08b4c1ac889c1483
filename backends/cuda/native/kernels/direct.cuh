// Direct convolutions, for layers that would leave most of a GEMM tile empty. They read either layout as it
// is: a warp runs along the pixels of a plane, or along the channels of a pixel.
#pragma once

#include "access.cuh"
#include "thread_groups.cuh"
#include "windows.cuh"

namespace visionops::cuda {

// Neighbouring channels of one image. More than one must be channels-last.
template <typename T, int Channels>
struct Plane {
  using Values = Vector<SumOf<T>, Channels>;

  DEVICE Plane(const Sliding& windows, Count first_pixel, Count channel)
      : first(static_cast<const T*>(windows.input.data) + windows.input.offset(first_pixel, channel)),
        step(windows.input.channels_last() ? windows.input.channels : 1),
        pitch(step * windows.columns.inputs),
        rows(windows.rows.inputs) {}

  // The column must lie inside. Rows outside are 0.
  DEVICE Values operator()(Count row, Count column) const {
    Vector<T, Channels> values{};
    if (row < rows) values = fetch(vector_at<Channels>(first + (row * pitch + column * step)));
    return values.template as<SumOf<T>>();
  }

  const T* first;
  const Count step, pitch, rows;
};

template <typename T, int Outputs, int Groups>
DEVICE void run(DirectConvolution<T, Outputs, Groups>, const DirectArguments& args) {
  using Sum = SumOf<T>;
  constexpr int kStripPixels = DirectConvolution<T, Outputs, Groups>::kStripPixels;
  constexpr int kChannels = Outputs * Groups;
  const Axis& rows = args.windows.rows;
  const Axis& columns = args.windows.columns;
  DEBUG_ASSERT(size_of(args.windows.input.dtype) == sizeof(T));
  DEBUG_ASSERT(args.chunks == ceil_div(args.outputs, Outputs));
  DEBUG_ASSERT(args.strips == ceil_div<Count>(rows.places, kStripPixels));
  DEBUG_ASSERT(args.threads.items == args.windows.batch * args.strips * columns.places);
  DEBUG_ASSERT(args.threads.members / args.chunks * Groups * args.inputs == args.windows.input.channels);
  DEBUG_ASSERT(Groups == 1 || (args.windows.input.channels_last() && args.inputs * args.outputs == 1));
  Digits block{blockIdx.x};
  const Windows windows(args.windows, block);
  const ThreadIndex thread(args.threads, block.rest);
  if (!thread.is_active) return;
  Digits item{thread.item};
  const Count across = item.take(columns.places);
  const Count down = item.take(args.strips) * kStripPixels;
  const Count image = item.rest;
  const auto [group, chunk] = args.chunks.divide(thread.member * Groups);
  const auto* weights = static_cast<const Vector<T, kChannels>*>(args.weights) + thread.member;

  const Count top = windows.rows.start(down);
  const Count stride = windows.rows.stride();
  const Count tap_pitch = args.inputs * args.threads.members;
  const Count row_pitch = columns.kernel * tap_pitch;

  Vector<Sum, kChannels> sums[kStripPixels] = {};
  for (Count input = 0; input < args.inputs; ++input) {
    const Plane<T, Groups> plane(args.windows, image * rows.inputs * columns.inputs,
                                 group * args.inputs + input);
    for (Count u = 0; u < windows.columns.taps; ++u) {
      const Count column = windows.columns.start(across) + u * columns.gap;
      if (column >= columns.inputs) continue;
      const Count first_weight = windows.columns.kernel_tap(u) * tap_pitch + input * args.threads.members;
      Vector<Sum, Groups> values[kStripPixels];
      const auto value = [&](Count t, int i) { return plane(top + t * rows.gap + i * stride, column); };
      const auto accumulate = [&](Count t) {
        const auto weight = fetch(weights[first_weight + windows.rows.kernel_tap(t) * row_pitch]);
        UNROLLED for (int i = 0; i < kStripPixels; ++i) {
          if constexpr (Groups == 1) {
            sums[i].add(values[i][0], weight.template as<Sum>());
          } else {
            sums[i].add(values[i], weight.template as<Sum>());
          }
        }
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
      write(args.target, pixel, channel, Groups * args.outputs - output, sums[i]);
    });
  }
}

template <typename T, int Groups>
DEVICE void run(DirectWeightGradient<T, Groups>, const DirectGradientArguments& args) {
  using Sum = SumOf<T>;
  constexpr Count kPatch = DirectGradientArguments::kPatch;
  constexpr Count kTaps = kPatch * kPatch;
  const Axis& rows = args.windows.rows;
  const Axis& columns = args.windows.columns;
  DEBUG_ASSERT(size_of(args.windows.input.dtype) == sizeof(T) && args.dy.dtype == args.windows.input.dtype);
  DEBUG_ASSERT(args.threads.members * Groups == args.inputs * args.groups * args.outputs);
  DEBUG_ASSERT(Groups == 1 || (args.windows.input.channels_last() && args.inputs * args.outputs == 1));
  DEBUG_ASSERT(args.patches_down * kPatch >= rows.kernel && args.patches_across * kPatch >= columns.kernel);
  DEBUG_ASSERT(runs_cover(args.threads, args.run, args.windows.places));
  const Windows windows(args.windows);
  Digits block{blockIdx.x};
  const Count left = block.take(args.patches_across) * kPatch;
  const Count top = block.take(args.patches_down) * kPatch;
  const ThreadIndex thread(args.threads, block.rest);
  Digits pair{thread.member * Groups};
  const Count output = pair.take(args.outputs);
  const Count group = pair.take(args.groups);
  const Count input = pair.rest;
  const auto has = [&](Count tap) {
    return top + tap / kPatch < rows.kernel && left + tap % kPatch < columns.kernel;
  };

  Vector<Sum, Groups> sums[kTaps] = {};
  const Count first = thread.block_row * args.run;
  const Count end = thread.is_active ? minimum(first + args.run, args.windows.places) : 0;
  for (Count place = first + thread.group_in_block; place < end; place += args.threads.groups_per_block()) {
    const Origin window = windows.window(place);
    const Plane<T, Groups> plane(args.windows, window.image, group * args.inputs + input);
    const T* dy_first =
        static_cast<const T*>(args.dy.data) + args.dy.offset(place, group * args.outputs + output);
    const auto dy = fetch(vector_at<Groups>(dy_first)).template as<Sum>();
    UNROLLED for (Count tap = 0; tap < kTaps; ++tap) {
      const Count row = window.row + (top + tap / kPatch) * rows.gap;
      const Count column = window.column + (left + tap % kPatch) * columns.gap;
      if (has(tap) && column < columns.inputs) sums[tap].add(dy, plane(row, column));
    }
  }

  // A lane at a time, so that shared memory does not limit the blocks.
  UNROLLED for (int lane = 0; lane < Groups; ++lane) {
    Sum of_lane[kTaps];
    UNROLLED for (Count tap = 0; tap < kTaps; ++tap) of_lane[tap] = sums[tap][lane];
    if (lane > 0) __syncthreads();
    reduce_across_groups(args.threads, of_lane);
    UNROLLED for (Count tap = 0; tap < kTaps; ++tap) sums[tap][lane] = of_lane[tap];
  }
  if (!thread.is_active || thread.group_in_block > 0) return;
  auto* partials = static_cast<Vector<Sum, Groups>*>(args.partials);
  UNROLLED for (Count tap = 0; tap < kTaps; ++tap) {
    const std::size_t row =
        (thread.block_row * rows.kernel + top + tap / kPatch) * columns.kernel + left + tap % kPatch;
    if (has(tap)) partials[row * args.threads.members + thread.member] = sums[tap];
  }
}

}  // namespace visionops::cuda
