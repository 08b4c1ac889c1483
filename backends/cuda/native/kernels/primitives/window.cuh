// Pooling and resizing. A thread makes one output, or those of four adjacent channels.
#pragma once

#include "../../interface/primitives/window.h"
#include "../access.cuh"
#include "arithmetic.cuh"
#include "nests.cuh"

namespace visionops::cuda {

template <typename T, int N, typename Stored>
DEVICE void slide_window(const WindowArguments& args, const Stored* x) {
  using A = WindowArguments;
  const bool is_sum = args.combine == WindowParams::kSum;
  const Op reduction = is_sum ? Op::kSum : Op::kAmax;
  const Count item = args.fold.row(blockIdx.x, threadIdx.x);
  const Count member = args.fold.member(threadIdx.x);
  const bool is_active = item < args.nest.items;
  const Offsets at(args.nest, is_active ? item : 0);
  const WindowSpan rows = args.rows.spans[at[A::kRow]];
  const WindowSpan columns = args.columns.spans[at[A::kColumn]];
  const Count across = 1u << args.log_across;

  Vector<T, N> total = splat<T, N>(identity_of<T>(reduction));
  Vector<std::int32_t, N> best = splat<std::int32_t, N>(-1);
  ROLLED for (Count i = member >> args.log_across; is_active && i < rows.count;
              i += args.fold.size() >> args.log_across) {
    const Stride row = rows.first + steps(i, args.rows.step);
    const auto for_each_tap = [&](const auto& body) {
      for (Count j = member & (across - 1); j < columns.count; j += across) {
        const Stride column = columns.first + steps(j, args.columns.step);
        const Vector<Stored, N> stored =
            vector_at<N>(x + (at[A::kX] + row * args.rows.stride + column * args.columns.stride));
        body(j, column, stored.template as<T>());
      }
    };
    if (is_sum) {
      // A tap of weight 0 adds nothing, whatever its value.
      const T row_weight = static_cast<const T*>(args.rows.weights)[rows.first_weight + i];
      if (row_weight == 0) continue;
      Vector<T, N> sum{};
      for_each_tap([&](Count j, Stride, const Vector<T, N>& values) {
        const T weight = static_cast<const T*>(args.columns.weights)[columns.first_weight + j];
        if (weight != 0) sum.add(row_weight * weight, values);
      });
      total += sum;
      continue;
    }
    for_each_tap([&](Count, Stride column, const Vector<T, N>& values) {
      UNROLLED for (int lane = 0; lane < N; ++lane) {
        if (best[lane] >= 0 && (values[lane] <= total[lane] || total[lane] != total[lane])) continue;
        total[lane] = values[lane];
        best[lane] = row * args.width + column;
      }
    });
  }

  reduce_within_fold(args.fold, total, [&](T a, T b) { return join(reduction, a, b); });
  if (!is_active || member > 0) return;
  if (args.combine == WindowParams::kArgmax) {
    vector_at<N>(static_cast<std::int32_t*>(args.y) + at[A::kY]) = best;
  } else {
    using Result = std::conditional_t<std::is_integral_v<Stored>, T, Stored>;
    vector_at<N>(static_cast<Result*>(args.y) + at[A::kY]) = total.template as<Result>();
  }
}

template <typename T>
DEVICE void run(SeparableWindow<T>, const WindowArguments& args) {
  DEBUG_ASSERT(args.log_across <= args.fold.log_size);
  DEBUG_ASSERT(args.combine != WindowParams::kArgmax || args.fold.size() == 1);
  const auto slide = [&](const auto* x) {
    if (args.has_quads) return slide_window<T, 4>(args, x);
    slide_window<T, 1>(args, x);
  };
  if constexpr (std::is_same_v<T, float>) {
    if (args.dtype == DType::kUint8) return slide(static_cast<const std::uint8_t*>(args.x));
  }
  with_stored<T>(args.x, args.dtype, slide);
}

}  // namespace visionops::cuda
