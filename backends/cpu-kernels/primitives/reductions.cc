// The reductions of a tile. The order of each is fixed by the tile's shape.
#include "../common/math.h"
#include "arithmetic.h"
#include "instructions.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// So many totals are kept apart, that no addition waits for the one before it.
constexpr int kChains = 4;

// `take` brings an element into a total, and `join` joins two totals.
template <typename Take, typename Join>
struct Reducer {
  Take take;
  Join join;
};

template <typename Body>
ALWAYS_INLINE void with_reducer(Op op, const Body& body) {
  const auto by = [&]<typename Join>(Join join) { body(Reducer<Join, Join>{join, join}); };
  const auto add = [](auto total, auto x) { return plus(total, x); };
  const auto add_square = [](auto total, auto x) { return plus(total, times(x, x)); };
  switch (op) {
    case Op::kSum:
      return by(add);
    case Op::kSumOfSquares:
      return body(Reducer<decltype(add_square), decltype(add)>{add_square, add});
    case Op::kProd:
      return by([](auto total, auto x) { return times(total, x); });
    case Op::kAmin:
      return by([](auto total, auto x) { return minimum(x, total); });
    default:
      return by([](auto total, auto x) { return maximum(x, total); });
  }
}

// Lane i of the result has all lanes of vectors[i] joined, for `Count` vectors. It overwrites them.
template <int Count, int Span = 1, typename V, typename Join>
ALWAYS_INLINE V join_each(V* vectors, const Join& join) {
  if constexpr (Span == kLanesOf<V>) {
    return vectors[0];
  } else {
    UNROLLED for (int i = 0; i < Count; i += 2) {
      V a = vectors[i], b = vectors[std::min(i + 1, Count - 1)];
      swap_blocks<Span>(a, b);
      vectors[i / 2] = join(a, b);
    }
    return join_each<(Count + 1) / 2, 2 * Span>(vectors, join);
  }
}

template <typename T, typename Reducer>
ALWAYS_INLINE Vec<T> along_row(const T* row, Index width, Vec<T> identity, const Reducer& reducer) {
  using V = Vec<T>;
  constexpr int N = kLanes<T>;
  V total = identity;
  Index i = 0;
  if (width >= 2 * kChains * N) {
    V totals[kChains] = {identity, identity, identity, identity};
    for (; i + kChains * N <= width; i += kChains * N) {
      UNROLLED for (int k = 0; k < kChains; ++k) totals[k] =
          reducer.take(totals[k], load<V>(row + i + k * N));
    }
    total = reducer.join(reducer.join(totals[0], totals[1]), reducer.join(totals[2], totals[3]));
  }
  for (; i + N <= width; i += N) total = reducer.take(total, load<V>(row + i));
  if (i == width) return total;
  return iota<Vec<Signed<T>>>() < static_cast<Signed<T>>(width % N) ? reducer.take(total, load<V>(row + i))
                                                                    : total;
}

template <int Vectors, typename T, typename Reducer>
ALWAYS_INLINE void down_columns(const T* top, Index rows, Index pitch, Vec<T> identity, T* totals,
                                const Reducer& reducer) {
  using V = Vec<T>;
  V sums[Vectors];
  UNROLLED for (V& sum : sums) sum = identity;
  for (Index row = 0; row < rows; ++row) {
    UNROLLED for (int k = 0; k < Vectors; ++k) sums[k] =
        reducer.take(sums[k], load<V>(top + row * pitch + k * kLanes<T>));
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
void reduce_tile(Op op, Fold fold, const Value<T>& value, const TileShape& shape, T* totals) {
  using V = Vec<T>;
  constexpr int N = kLanes<T>;
  assert(value.step == 1 && shape.rows > 0);
  const T* const data = value.data;
  const Index pitch = value.pitch;
  const V identity = splat<V>(identity_of<T>(op));
  const bool is_one_row = fold == Fold::kWholeTile && pitch == shape.width;
  const Index rows = is_one_row ? 1 : shape.rows, width = is_one_row ? shape.rows * pitch : shape.width;

  with_reducer(op, [=](const auto& reducer) {
    if (fold == Fold::kDownColumns) {
      Index i = 0;
      for (; i + kChains * N <= width; i += kChains * N)
        down_columns<kChains>(data + i, rows, pitch, identity, totals + i, reducer);
      for (; i < width; i += N) down_columns<1>(data + i, rows, pitch, identity, totals + i, reducer);
      return;
    }
    // A vector's worth of rows share their shuffles.
    V whole = identity;
    for (Index first = 0; first < rows; first += N) {
      V lanes[N];
      const Index count = std::min<Index>(N, rows - first);
      for (Index k = 0; k < count; ++k)
        lanes[k] = along_row(data + (first + k) * pitch, width, identity, reducer);
      if (fold == Fold::kWholeTile) {
        for (Index k = 0; k < count; ++k) whole = reducer.join(whole, lanes[k]);
      } else if (count <= 2) {
        V pair[] = {lanes[0], lanes[count - 1]};
        store(totals + first, join_each<2>(pair, reducer.join));
      } else {
        std::fill(lanes + count, lanes + N, identity);
        store(totals + first, join_each<N>(lanes, reducer.join));
      }
    }
    if (fold == Fold::kWholeTile) store(totals, join_each<1>(&whole, reducer.join));
  });
}

template <typename T>
void merge_totals(Op op, const T* more, Index count, T* totals, T* lost) {
  using V = Vec<T>;
  if constexpr (std::is_floating_point_v<T>) {
    if (op == Op::kSum || op == Op::kSumOfSquares) {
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
  with_reducer(op, [&](const auto& reducer) {
    for (Index i = 0; i < count; i += kLanes<T>)
      store(totals + i, reducer.join(load<V>(totals + i), load<V>(more + i)));
  });
}

template float identity_of(Op);
template void reduce_tile(Op, Fold, const Value<float>&, const TileShape&, float*);
template void merge_totals(Op, const float*, Index, float*, float*);
template double identity_of(Op);
template void reduce_tile(Op, Fold, const Value<double>&, const TileShape&, double*);
template void merge_totals(Op, const double*, Index, double*, double*);
template std::int32_t identity_of(Op);
template void reduce_tile(Op, Fold, const Value<std::int32_t>&, const TileShape&, std::int32_t*);
template void merge_totals(Op, const std::int32_t*, Index, std::int32_t*, std::int32_t*);
template std::int64_t identity_of(Op);
template void reduce_tile(Op, Fold, const Value<std::int64_t>&, const TileShape&, std::int64_t*);
template void merge_totals(Op, const std::int64_t*, Index, std::int64_t*, std::int64_t*);

}  // namespace visionops::VISIONOPS_ISA
