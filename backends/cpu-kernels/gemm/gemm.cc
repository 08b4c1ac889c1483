#include "gemm.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Each row takes a pointer register, and x86-64 has few.
constexpr int kMaxMr = 8;
constexpr int max_mr(int vectors) { return std::min(kMaxMr, kAccumulators / vectors); }

// Steps along K that share one turn of the innermost loop, where A and B are both contiguous.
constexpr int kUnrolledK = 4;
// But V8 would sort their multiplications by sum, and spill half of the register tile.
#if defined(__wasm__)
constexpr bool kUnrollingPays = false;
#else
constexpr bool kUnrollingPays = true;
#endif

// One step along K: a rank-1 update of the register tile.
template <Pairing P, int NrVectors, typename V, int Sums, typename T, int Mr>
ALWAYS_INLINE void update(V (&sums)[Sums], const T* (&a)[Mr], Index at, const T* b,
                          Index a_lanes = kLanes<T>) {
  constexpr int N = kLanes<T>;
  V row_of_b[NrVectors];
  UNROLLED for (int v = 0; v < NrVectors; ++v) row_of_b[v] = load<V>(b + v * N);
  UNROLLED for (int r = 0; r < Mr; ++r) {
    V shared = P == Pairing::kBroadcast ? splat<V>(a[r][at]) : load<V>(a[r] + at);
    if (a_lanes < N) shared = keep_first(shared, a_lanes);
    UNROLLED for (int v = 0; v < NrVectors; ++v) {
      const V element = P == Pairing::kLanewise && v > 0 ? load<V>(a[r] + at + v * N) : shared;
      V& sum = sums[r * NrVectors + v];
      sum = mul_add(element, row_of_b[v], sum);
    }
  }
}

// The lanes of each sum are added up, and the totals are finished as vectors.
template <int Mr, int Dots, typename T>
ALWAYS_INLINE void store_dots(const Gemm<T>& p, Vec<T>* sums, const Index* c_rows) {
  constexpr int N = kLanes<T>, kSums = Mr * Dots;
  alignas(kVectorBytes) T totals[round_up(kSums, N)];
  UNROLLED for (int s = 0; s + N <= kSums; s += N) store(totals + s, sum_each<N>(sums + s));
  if constexpr (kSums % N > 0) store(totals + kSums / N * N, sum_each<kSums % N>(sums + kSums / N * N));
  const auto for_each_total = [&](const auto& body) {
    UNROLLED for (int s = 0; s < kSums; ++s) body(totals[s], c_rows[s / Dots] + s % Dots);
  };
  if (const T* addend = p.finish.addend) for_each_total([&](T& total, Index at) { total += addend[at]; });
  if (!p.finish.curve.is_identity()) apply_curve(p.finish.curve, totals, ceil_div(kSums, N));
  for_each_total([c = p.c](T total, Index at) { c[at] = total; });
}

template <int Mr, int NrVectors, typename T>
ALWAYS_INLINE void store_vectors(const Gemm<T>& p, Vec<T>* sums, const Index* c_rows) {
  using V = Vec<T>;
  constexpr int N = kLanes<T>, kSums = Mr * NrVectors;
  const auto& [addend, curve, last_lanes] = p.finish;
  Index rows[Mr];
  UNROLLED for (int r = 0; r < Mr; ++r) rows[r] = c_rows[r];
  const auto place = [&](int s) { return rows[s / NrVectors] + s % NrVectors * N; };
  // Added last, so that rounding errors grow with one GEMM's K and not with the whole sum's.
  if (addend) {
    UNROLLED for (int s = 0; s < kSums; ++s) sums[s] += load<V>(addend + place(s));
  }
  if (std::is_floating_point_v<T> && !curve.is_plain()) {
    // A copy, so that the sums themselves need no address.
    alignas(V) T values[kSums * N];
    UNROLLED for (int s = 0; s < kSums; ++s) store(values + s * N, sums[s]);
    apply_curve(curve, values, kSums);
    UNROLLED for (int s = 0; s < kSums; ++s) sums[s] = load<V>(values + s * N);
  } else if (std::is_floating_point_v<T> && curve.kind == Curve::kClamp) {
    const V low = splat<V>(curve.a);
    const V high = splat<V>(curve.b);
    UNROLLED for (int s = 0; s < kSums; ++s) sums[s] = clamp(sums[s], low, high);
  }
  T* const c = p.c;
  UNROLLED for (int s = 0; s < kSums; ++s) store(c + place(s), sums[s]);
}

// Computes `tiles` register tiles of Mr rows by NrVectors vectors, from row `first` on.
template <Pairing P, typename T, int Mr, int NrVectors>
void microkernel(const Gemm<T>& p, Index first, Index tiles, Prefetcher& prefetcher) {
  using V = Vec<T>;
  constexpr int N = kLanes<T>, kSums = Mr * NrVectors;
  constexpr bool kUnrolls = kUnrollingPays && P == Pairing::kBroadcast && std::is_same_v<T, float> && Mr > 2;
  static_assert(kSums <= kAccumulators);
  const auto [inner, middle, outer] = p.loops;
  assert(first + tiles * Mr <= p.rows && p.vectors == NrVectors);

  const bool is_contiguous = kUnrolls && inner.a_step == 1 && inner.b_step == NrVectors * N;
  const Index turns = is_contiguous ? inner.count / kUnrolledK : 0;
  const bool has_tail = P == Pairing::kDot && p.last_a_lanes < N;
  const bool stores_whole_vectors = p.finish.last_lanes == N;
  const bool fetches_addend = p.finish.addend && p.finish.addend != p.c;
  auto [next, next_step] = prefetcher;
  for (; tiles > 0; --tiles, first += Mr) {
    const T* a[Mr];
    UNROLLED for (int r = 0; r < Mr; ++r) a[r] = p.a + p.a_rows[first + r];
    const Index* c_rows = p.c_rows + first;
    if (fetches_addend) {
      UNROLLED for (int s = 0; s < kSums; ++s) prefetch_line(
          reinterpret_cast<std::uintptr_t>(p.finish.addend + c_rows[s / NrVectors] + s % NrVectors * N));
    }
    V sums[kSums] = {};
    if (p.bias) {
      UNROLLED for (int s = 0; s < kSums; ++s) {
        const int v = s % NrVectors;
        sums[s] = P == Pairing::kDot ? V{p.bias[v]} : load<V>(p.bias + v * N);
      }
    }

    for (Index i = 0; i < outer.count; ++i) {
      for (Index j = 0; j < middle.count; ++j) {
        const Index start = i * outer.a_step + j * middle.a_step;
        const T* b = p.b + i * outer.b_step + j * middle.b_step;
        if constexpr (kUnrolls) {
          // Each row's own pointer moves, so that a load needs only a constant offset.
          const T* moving[Mr];
          UNROLLED for (int r = 0; r < Mr; ++r) moving[r] = a[r] + start;
          for (const T* const end = b + turns * kUnrolledK * NrVectors * N; b != end;) {
            UNROLLED for (int k = 0; k < kUnrolledK; ++k) {
              update<P, NrVectors>(sums, moving, k, b + k * NrVectors * N);
              prefetch_line(next + k * next_step);
            }
            next += kUnrolledK * next_step;
            UNROLLED for (int r = 0; r < Mr; ++r) moving[r] += kUnrolledK;
            b += kUnrolledK * NrVectors * N;
          }
        }
        Index at = start + turns * kUnrolledK;
        for (Index left = inner.count - turns * kUnrolledK; left > has_tail; --left) {
          update<P, NrVectors>(sums, a, at, b);
          if constexpr (P == Pairing::kBroadcast) {
            prefetch_line(next);
            next += next_step;
          }
          at += inner.a_step;
          b += inner.b_step;
        }
        if (has_tail) update<P, NrVectors>(sums, a, at, b, p.last_a_lanes);
      }
    }

    if constexpr (P == Pairing::kDot) {
      store_dots<Mr, NrVectors>(p, sums, c_rows);
    } else if (stores_whole_vectors) {
      store_vectors<Mr, NrVectors>(p, sums, c_rows);
    } else {
      V spilled[kSums];
      UNROLLED for (int s = 0; s < kSums; ++s) spilled[s] = sums[s];
      p.finish.store_rows(spilled, Mr, NrVectors, p.c, c_rows);
    }
  }
  prefetcher.next = next;
}

template <typename T>
using Microkernel = void (*)(const Gemm<T>&, Index, Index, Prefetcher&);

// Only float32 has a microkernel for every height. The other types save the code, and take the rows that are
// left over one by one.
template <typename T>
constexpr bool kHasEveryHeight = std::is_same_v<T, float>;

template <typename T>
constexpr int height_for(int rows, int vectors) {
  return rows >= max_mr(vectors) ? max_mr(vectors) : kHasEveryHeight<T> ? rows : 1;
}

// By vectors and rows, each counted from 1.
template <Pairing P, typename T>
constexpr auto kMicrokernels = [] {
  constexpr int kWidest = P == Pairing::kDot ? kMaxDots : kMaxNrVectors;
  std::array<std::array<Microkernel<T>, kMaxMr>, std::max(kMaxDots, kMaxNrVectors)> table{};
  [&]<int... I>(std::integer_sequence<int, I...>) {
    constexpr int R = kMaxMr;
    ((table[I / R][I % R] = microkernel<P, T, height_for<T>(I % R + 1, I / R + 1), I / R + 1>), ...);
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
  if (problem.last_a_lanes == kLanes<T>) problem.loops = joined(problem.loops);
  if constexpr (!kHasEveryHeight<T>) {
    const Index tallest = max_mr(problem.vectors), left = problem.rows % tallest;
    if (problem.rows > left) by_rows[tallest - 1](problem, 0, problem.rows / tallest, prefetcher);
    if (left > 0) by_rows[0](problem, problem.rows - left, left, prefetcher);
    return;
  }
  // Tiles of nearly equal height: a last tile of one row would cost half as much as a full one.
  const Index tiles = ceil_div(problem.rows, max_mr(problem.vectors));
  const Index height = problem.rows / tiles;
  const Index taller = problem.rows % tiles;
  if (taller > 0) by_rows[height](problem, 0, taller, prefetcher);
  by_rows[height - 1](problem, taller * (height + 1), tiles - taller, prefetcher);
}

template void gemm(Pairing, Gemm<float>, Prefetcher&);
#if HAS_FLOAT64
template void gemm(Pairing, Gemm<double>, Prefetcher&);
#endif
template void gemm(Pairing, Gemm<std::uint32_t>, Prefetcher&);
template void gemm(Pairing, Gemm<std::uint64_t>, Prefetcher&);

}  // namespace visionops::VISIONOPS_ISA
