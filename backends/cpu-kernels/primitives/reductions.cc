// The reductions of a tile. The order of each is fixed by the tile's shape.
#include "../common/math.h"
#include "arithmetic.h"
#include "instructions.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Calls body with the function that combines two vectors.
template <typename Body>
ALWAYS_INLINE void with_combiner(Op op, const Body& body) {
  switch (op) {
    case Op::kSum:
      return body([](auto a, auto b) { return plus(a, b); });
    case Op::kProd:
      return body([](auto a, auto b) { return times(a, b); });
    case Op::kAmin:
      return body([](auto a, auto b) { return minimum(a, b); });
    default:
      return body([](auto a, auto b) { return maximum(a, b); });
  }
}

// Lane 0 of the result has all lanes combined.
template <int Span, typename V, typename Combine>
ALWAYS_INLINE V across_lanes(V values, const Combine& combine) {
  if constexpr (Span == 0) {
    return values;
  } else {
    constexpr auto partner = [](int i) { return i ^ Span; };
    return across_lanes<Span / 2>(combine(values, shuffle<partner>(values, values)), combine);
  }
}

// Several totals, so that no addition waits for the one before it.
template <typename T, typename Combine>
ALWAYS_INLINE Vec<T> along_row(const T* row, Index width, Vec<T> identity, const Combine& combine) {
  using V = Vec<T>;
  constexpr int N = kLanes<T>;
  V totals[kUnrolled] = {identity, identity, identity, identity};
  Index i = 0;
  for (; i + kUnrolled * N <= width; i += kUnrolled * N) {
    UNROLLED for (int k = 0; k < kUnrolled; ++k) totals[k] = combine(totals[k], load<V>(row + i + k * N));
  }
  V total = i > 0 ? combine(combine(totals[0], totals[1]), combine(totals[2], totals[3])) : identity;
  for (; i < width; i += N) {
    const auto inside = iota<Vec<Signed<T>>>() < static_cast<Signed<T>>(width - i);
    total = combine(total, inside ? load<V>(row + i) : identity);
  }
  return total;
}

template <int Vectors, typename T, typename Combine>
ALWAYS_INLINE void down_columns(const T* top, Index rows, Index pitch, T* totals, const Combine& combine) {
  using V = Vec<T>;
  V sums[Vectors];
  UNROLLED for (int k = 0; k < Vectors; ++k) sums[k] = load<V>(top + k * kLanes<T>);
  for (Index row = 1; row < rows; ++row) {
    UNROLLED for (int k = 0; k < Vectors; ++k) sums[k] =
        combine(sums[k], load<V>(top + row * pitch + k * kLanes<T>));
  }
  UNROLLED for (int k = 0; k < Vectors; ++k) store(totals + k * kLanes<T>, sums[k]);
}

}  // namespace

template <typename T>
T identity_of(Op op) {
  using Limits = std::numeric_limits<T>;
  if (op == Op::kAmin) return Limits::has_infinity ? Limits::infinity() : Limits::max();
  if (op == Op::kAmax) return Limits::has_infinity ? -Limits::infinity() : Limits::min();
  return op == Op::kProd;
}

template <typename T>
void reduce_tile(Op op, Fold fold, const Value<T>& value, TileShape shape, T* totals) {
  using V = Vec<T>;
  constexpr int N = kLanes<T>;
  const auto [data, step, pitch] = value;
  assert(step == 1 && shape.rows > 0);
  const V identity = splat<V>(identity_of<T>(op));
  if (fold == Fold::kWholeTile && pitch == shape.width) shape = {1, shape.length(), shape.length()};

  with_combiner(op, [&, data = data, pitch = pitch](const auto& combine) {
    if (fold == Fold::kDownColumns) {
      Index i = 0;
      for (; i + kUnrolled * N <= shape.width; i += kUnrolled * N)
        down_columns<kUnrolled>(data + i, shape.rows, pitch, totals + i, combine);
      for (; i < shape.width; i += N) down_columns<1>(data + i, shape.rows, pitch, totals + i, combine);
      return;
    }
    V whole = identity;
    for (Index row = 0; row < shape.rows; ++row) {
      const V lanes = along_row(data + row * pitch, shape.width, identity, combine);
      if (fold == Fold::kWholeTile) {
        whole = combine(whole, lanes);
      } else {
        totals[row] = across_lanes<N / 2>(lanes, combine)[0];
      }
    }
    if (fold == Fold::kWholeTile) store(totals, across_lanes<N / 2>(whole, combine));
  });
}

template <typename T>
void merge_totals(Op op, const T* more, Index count, T* totals, T* lost) {
  using V = Vec<T>;
  if constexpr (std::is_floating_point_v<T>) {
    if (op == Op::kSum) {
      for (Index i = 0; i < count; i += kLanes<T>) {
        const V before = load<V>(totals + i), term = load<V>(more + i) + load<V>(lost + i);
        const V after = before + term, error = term - (after - before);
        store(totals + i, after);
        // A sum that is not finite has no error to make up for.
        store(lost + i, error - error == 0 ? error : V{});
      }
      return;
    }
  }
  with_combiner(op, [&](const auto& combine) {
    for (Index i = 0; i < count; i += kLanes<T>)
      store(totals + i, combine(load<V>(totals + i), load<V>(more + i)));
  });
}

template float identity_of(Op);
template void reduce_tile(Op, Fold, const Value<float>&, TileShape, float*);
template void merge_totals(Op, const float*, Index, float*, float*);
template double identity_of(Op);
template void reduce_tile(Op, Fold, const Value<double>&, TileShape, double*);
template void merge_totals(Op, const double*, Index, double*, double*);
template std::int32_t identity_of(Op);
template void reduce_tile(Op, Fold, const Value<std::int32_t>&, TileShape, std::int32_t*);
template void merge_totals(Op, const std::int32_t*, Index, std::int32_t*, std::int32_t*);
template std::int64_t identity_of(Op);
template void reduce_tile(Op, Fold, const Value<std::int64_t>&, TileShape, std::int64_t*);
template void merge_totals(Op, const std::int64_t*, Index, std::int64_t*, std::int64_t*);

}  // namespace visionops::VISIONOPS_ISA
