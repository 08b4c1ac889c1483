#include "finish.h"

namespace visionops::VISIONOPS_ISA {
namespace {

template <Curve::Kind Kind, typename T>
void bend_all(const Curve& curve, T* values, Index vectors) {
  using V = Vec<T>;
  const V a = splat<V>(curve.a);
  const V b = splat<V>(curve.b);
  const V scale = splat<V>(curve.scale);
  const V shift = splat<V>(curve.shift);
  for (T* const end = values + vectors * kLanes<T>; values < end; values += kLanes<T>)
    store(values, mul_add(bend<Kind>(load<V>(values), a, b), scale, shift));
}

// Calls body(vector, offset in c, lanes) for each of `rows` rows of vectors.
template <typename T, typename Body>
ALWAYS_INLINE void for_each_vector(Vec<T>* sums, Index rows, Index vectors, const Index* c_rows,
                                   Index last_lanes, const Body& body) {
  constexpr int N = kLanes<T>;
  const Index tail = last_lanes % N;
  const Index whole = (vectors - (tail > 0)) * N;
  for (Index r = 0; r < rows; ++r) {
    const Index end = c_rows[r] + whole;
    for (Index at = c_rows[r]; at < end; at += N) body(*sums++, at, N);
    if (tail > 0) body(*sums++, end, tail);
  }
}

}  // namespace

template <typename T>
void apply_curve([[maybe_unused]] const Curve& curve, [[maybe_unused]] T* values,
                 [[maybe_unused]] Index vectors) {
  if constexpr (std::is_floating_point_v<T>) {
    static constexpr auto kByKind = []<int... Kind>(std::integer_sequence<int, Kind...>) {
      return std::array{bend_all<Curve::Kind{Kind}, T>...};
    }
    (std::make_integer_sequence<int, Curve::kGelu + 1>{});
    kByKind[curve.kind](curve, values, vectors);
  }
}

template <typename T>
void Finish<T>::store_rows(Vec<T>* sums, Index rows, Index vectors, T* c, const Index* c_rows) const {
  using V = Vec<T>;
  assert(last_lanes > 0 && last_lanes <= kLanes<T>);
  if (const T* const more = addend) {
    for_each_vector<T>(sums, rows, vectors, c_rows, last_lanes, [more](V& sum, Index at, Index lanes) {
      sum += lanes == kLanes<T> ? load<V>(more + at) : load_first(more + at, lanes);
    });
  }
  if (!curve.is_identity()) apply_curve(curve, reinterpret_cast<T*>(sums), rows * vectors);
  for_each_vector<T>(sums, rows, vectors, c_rows, last_lanes,
                     [c](V sum, Index at, Index lanes) { store(c + at, sum, lanes); });
}

template void apply_curve(const Curve&, float*, Index);
template void apply_curve(const Curve&, double*, Index);
template void apply_curve(const Curve&, std::uint32_t*, Index);
template void apply_curve(const Curve&, std::uint64_t*, Index);
template struct Finish<float>;
template struct Finish<double>;
template struct Finish<std::uint32_t>;
template struct Finish<std::uint64_t>;

}  // namespace visionops::VISIONOPS_ISA
