#include "gemm.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Each row takes a pointer register, and x86-64 has few.
constexpr int kMaxMr = 8;
constexpr int max_mr(int vectors) { return std::min(kMaxMr, kAccumulators / vectors); }

// Computes `tiles` register tiles of Mr rows by NrVectors vectors, from row `first` on.
template <Pairing P, typename T, int Mr, int NrVectors>
void microkernel(const Gemm<T>& p, Index first, Index tiles, Prefetcher& prefetcher) {
  using V = Vec<T>;
  constexpr int N = kLanes<T>, kSums = Mr * NrVectors;
  static_assert(kSums <= kAccumulators);
  const auto [inner, middle, outer] = p.loops;
  assert(first + tiles * Mr <= p.rows && p.vectors == NrVectors);
  // The innermost loop runs at least once.
  assert(inner.count > 0);
  assert(P != Pairing::kDot || !p.bounds.active);

  auto [next, next_step] = prefetcher;
  for (; tiles > 0; --tiles, first += Mr) {
    const T* a[Mr];
    UNROLLED for (int r = 0; r < Mr; ++r) a[r] = p.a + p.a_rows[first + r];
    V sums[kSums] = {};
    if (P != Pairing::kDot && p.bias) {
      UNROLLED for (int s = 0; s < kSums; ++s) sums[s] = load<V>(p.bias + s % NrVectors * N);
    }

    for (Index i = 0; i < outer.count; ++i) {
      for (Index j = 0; j < middle.count; ++j) {
        Index at = i * outer.a_step + j * middle.a_step;
        const T* b = p.b + i * outer.b_step + j * middle.b_step;
        Index left = inner.count;
        do {
          UNROLLED for (int s = 0; s < kSums; ++s) {
            const int r = s / NrVectors;
            const int v = s % NrVectors;
            const V element = P == Pairing::kBroadcast ? splat<V>(a[r][at])
                              : P == Pairing::kDot     ? load<V>(a[r] + at)
                                                       : load<V>(a[r] + at + v * N);
            sums[s] = mul_add(element, load<V>(b + v * N), sums[s]);
          }
          if constexpr (P == Pairing::kBroadcast) {
            __builtin_prefetch(reinterpret_cast<const void*>(next), 0, 2);
            next += next_step;
          }
          at += inner.a_step;
          b += inner.b_step;
          --left;
        } while (left > 0);
      }
    }

    T* c[Mr];
    UNROLLED for (int r = 0; r < Mr; ++r) c[r] = p.c + p.c_rows[first + r];
    if constexpr (P == Pairing::kDot) {
      T totals[kSums + N];
      T bias[NrVectors] = {};
      if (p.bias) std::copy_n(p.bias, NrVectors, bias);
      UNROLLED for (int s = 0; s + N <= kSums; s += N) store(totals + s, sum_each<N>(sums + s));
      if constexpr (kSums % N > 0) store(totals + kSums / N * N, sum_each<kSums % N>(sums + kSums / N * N));
      const auto store_totals = [&](const auto& start) {
        UNROLLED for (int s = 0; s < kSums; ++s) c[s / NrVectors][s % NrVectors] = totals[s] + start(s);
      };
      if (p.accumulate) {
        store_totals([&](int s) { return c[s / NrVectors][s % NrVectors]; });
      } else {
        store_totals([&](int s) { return bias[s % NrVectors]; });
      }
      continue;
    }
    // Added last, so that rounding errors grow with one GEMM's K and not with the whole sum's.
    if (p.accumulate) {
      UNROLLED for (int s = 0; s < kSums; ++s) sums[s] += load<V>(c[s / NrVectors] + s % NrVectors * N);
    }
    if (std::is_floating_point_v<T> && p.bounds.active) {
      UNROLLED for (V& sum : sums) sum = clamp(sum, splat<V>(p.bounds.low), splat<V>(p.bounds.high));
    }
    UNROLLED for (int s = 0; s < kSums; ++s) store(c[s / NrVectors] + s % NrVectors * N, sums[s]);
  }
  prefetcher.next = next;
}

template <typename T>
using Microkernel = void (*)(const Gemm<T>&, Index, Index, Prefetcher&);

// By vectors and rows, each counted from 1.
template <Pairing P, typename T>
constexpr auto kMicrokernels = [] {
  constexpr int kWidest = P == Pairing::kDot ? kMaxDots : kMaxNrVectors;
  std::array<std::array<Microkernel<T>, kMaxMr>, std::max(kMaxDots, kMaxNrVectors)> table{};
  [&]<int... I>(std::integer_sequence<int, I...>) {
    constexpr int R = kMaxMr;
    ((table[I / R][I % R] = microkernel<P, T, std::min(I % R + 1, max_mr(I / R + 1)), I / R + 1>), ...);
  }
  (std::make_integer_sequence<int, kWidest * kMaxMr>{});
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
      ++last;
      *last = loop;
    }
  }
  return result;
}

}  // namespace

template <typename T>
void gemm(Pairing pairing, Gemm<T> problem, Prefetcher& prefetcher) {
  assert(problem.rows > 0);
  assert(problem.vectors > 0 && problem.vectors <= (pairing == Pairing::kDot ? kMaxDots : kMaxNrVectors));
  const auto& table = pairing == Pairing::kBroadcast  ? kMicrokernels<Pairing::kBroadcast, T>
                      : pairing == Pairing::kLanewise ? kMicrokernels<Pairing::kLanewise, T>
                                                      : kMicrokernels<Pairing::kDot, T>;
  const auto& by_rows = table[problem.vectors - 1];
  problem.loops = joined(problem.loops);
  // Tiles of nearly equal height: a last tile of one row would cost half as much as a full one.
  const Index tiles = ceil_div(problem.rows, max_mr(problem.vectors));
  const Index height = problem.rows / tiles;
  const Index taller = problem.rows % tiles;
  if (taller > 0) by_rows[height](problem, 0, taller, prefetcher);
  by_rows[height - 1](problem, taller * (height + 1), tiles - taller, prefetcher);
}

template void gemm(Pairing, Gemm<float>, Prefetcher&);
template void gemm(Pairing, Gemm<double>, Prefetcher&);
template void gemm(Pairing, Gemm<std::uint32_t>, Prefetcher&);
template void gemm(Pairing, Gemm<std::uint64_t>, Prefetcher&);

}  // namespace visionops::VISIONOPS_ISA
