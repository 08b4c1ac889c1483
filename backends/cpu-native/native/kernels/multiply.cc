#include "multiply.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Each row takes a pointer register, and x86-64 has few.
constexpr int most_rows(int vectors) { return std::min(8, kAccumulators / vectors); }

// The microkernel: `tiles` register tiles of Rows x Vectors, from row `first` on.
template <Pairing P, typename T, int Rows, int Vectors>
void multiply_tiles(const Product<T>& p, Index first, Index tiles, Lookahead& ahead) {
  using V = Vec<T>;
  constexpr int N = kLanes<T>, kSums = Rows * Vectors;
  const auto [inner, middle, outer] = p.loops;
  auto [next, next_step] = ahead;
  for (; tiles > 0; --tiles, first += Rows) {
    const T* a[Rows];
    UNROLLED for (int r = 0; r < Rows; ++r) a[r] = p.a + p.a_rows[first + r];
    V sums[kSums] = {};
    if (P != Pairing::kDot && p.bias) {
      UNROLLED for (int s = 0; s < kSums; ++s) sums[s] = load<V>(p.bias + s % Vectors * N);
    }

    for (Index i = 0; i < outer.count; ++i) {
      for (Index j = 0; j < middle.count; ++j) {
        Index at = i * outer.a_step + j * middle.a_step;
        const T* b = p.b + i * outer.b_step + j * middle.b_step;
        Index left = inner.count;
        do {
          UNROLLED for (int s = 0; s < kSums; ++s) {
            const int r = s / Vectors, v = s % Vectors;
            const V element = P == Pairing::kBroadcast ? splat<V>(a[r][at])
                              : P == Pairing::kDot     ? load<V>(a[r] + at)
                                                       : load<V>(a[r] + at + v * N);
            sums[s] = mul_add(element, load<V>(b + v * N), sums[s]);
          }
          if constexpr (P == Pairing::kBroadcast) {
            __builtin_prefetch(reinterpret_cast<const void*>(next), 0, 2);
            next += next_step;
          }
          at += inner.a_step, b += inner.b_step;
        } while (--left > 0);
      }
    }

    T* c[Rows];
    UNROLLED for (int r = 0; r < Rows; ++r) c[r] = p.c + p.c_rows[first + r];
    if constexpr (P == Pairing::kDot) {
      T totals[kSums + N], bias[Vectors] = {};
      if (p.bias) std::copy_n(p.bias, Vectors, bias);
      UNROLLED for (int s = 0; s + N <= kSums; s += N) store(totals + s, sum_each<N>(sums + s));
      if constexpr (kSums % N > 0) store(totals + kSums / N * N, sum_each<kSums % N>(sums + kSums / N * N));
      const auto store_totals = [&](const auto& start) {
        UNROLLED for (int s = 0; s < kSums; ++s) c[s / Vectors][s % Vectors] = totals[s] + start(s);
      };
      if (p.accumulate) {
        store_totals([&](int s) { return c[s / Vectors][s % Vectors]; });
      } else {
        store_totals([&](int s) { return bias[s % Vectors]; });
      }
      continue;
    }
    // Added last, so that rounding errors grow with one product's length and not with the whole sum's.
    if (p.accumulate) {
      UNROLLED for (int s = 0; s < kSums; ++s) sums[s] += load<V>(c[s / Vectors] + s % Vectors * N);
    }
    if (std::is_floating_point_v<T> && p.bounds.active) {
      UNROLLED for (V& sum : sums) sum = clamp(sum, splat<V>(p.bounds.low), splat<V>(p.bounds.high));
    }
    UNROLLED for (int s = 0; s < kSums; ++s) store(c[s / Vectors] + s % Vectors * N, sums[s]);
  }
  ahead.next = next;
}

template <typename T>
using Microkernel = void (*)(const Product<T>&, Index, Index, Lookahead&);

// By vectors and rows, each counted from 1.
template <Pairing P, typename T>
constexpr auto kMicrokernels = [] {
  constexpr int kWidest = P == Pairing::kDot ? kMaxDots : kMaxVectors;
  std::array<std::array<Microkernel<T>, most_rows(1)>, std::max(kMaxDots, kMaxVectors)> table{};
  [&]<int... I>(std::integer_sequence<int, I...>) {
    constexpr int R = most_rows(1);
    ((table[I / R][I % R] = multiply_tiles<P, T, std::min(I % R + 1, most_rows(I / R + 1)), I / R + 1>), ...);
  }
  (std::make_integer_sequence<int, kWidest * most_rows(1)>{});
  return table;
}();

// Joins loops that continue one another. The order of the sum stays as it is.
std::array<Loop, 3> joined(const std::array<Loop, 3>& loops) {
  std::array<Loop, 3> result{};
  Loop* last = result.data();
  for (const Loop& loop : loops) {
    if (loop.count == 0) return {Loop{}, Loop{}, Loop{0}};
    if (loop.count == 1) continue;
    if (last->count == 1) {
      *last = loop;
    } else if (loop.a_step == last->count * last->a_step && loop.b_step == last->count * last->b_step) {
      last->count *= loop.count;
    } else {
      *++last = loop;
    }
  }
  return result;
}

}  // namespace

template <typename T>
void multiply(Pairing pairing, Product<T> product, Lookahead& ahead) {
  const auto& table = pairing == Pairing::kBroadcast  ? kMicrokernels<Pairing::kBroadcast, T>
                      : pairing == Pairing::kLanewise ? kMicrokernels<Pairing::kLanewise, T>
                                                      : kMicrokernels<Pairing::kDot, T>;
  const auto& by_rows = table[product.vectors - 1];
  product.loops = joined(product.loops);
  // Tiles of nearly equal height: a last tile of one row would cost half as much as a full one.
  const Index tiles = ceil_div(product.rows, most_rows(product.vectors));
  const Index height = product.rows / tiles, taller = product.rows % tiles;
  if (taller > 0) by_rows[height](product, 0, taller, ahead);
  by_rows[height - 1](product, taller * (height + 1), tiles - taller, ahead);
}

template void multiply(Pairing, Product<float>, Lookahead&);
template void multiply(Pairing, Product<double>, Lookahead&);
template void multiply(Pairing, Product<std::uint32_t>, Lookahead&);
template void multiply(Pairing, Product<std::uint64_t>, Lookahead&);

}  // namespace visionops::VISIONOPS_ISA
