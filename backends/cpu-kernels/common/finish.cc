#include "finish.h"

namespace visionops::VISIONOPS_ISA {

template <typename T>
void Finish<T>::store_rows(const Vec<T>* sums, Index rows, Index vectors, T* c, const Index* c_rows) const {
  using V = Vec<T>;
  constexpr int N = kLanes<T>;
  assert(last_lanes > 0 && last_lanes <= N);
  // Copies, which the stores cannot alias.
  const T* const more = addend;
  const Index tail = last_lanes % N;
  const Index whole = (vectors - (tail > 0)) * N;
  with_curve<T>(curve, [=](const auto f) {
    const V* sum = sums;
    for (Index r = 0; r < rows; ++r) {
      const Index end = c_rows[r] + whole;
      for (Index at = c_rows[r]; at < end; at += N, ++sum)
        store(c + at, f(more ? *sum + load<V>(more + at) : *sum));
      if (tail == 0) continue;
      store(c + end, f(more ? *sum + load_first(more + end, tail) : *sum), tail);
      ++sum;
    }
  });
}

template struct Finish<float>;
template struct Finish<double>;
template struct Finish<std::uint32_t>;
template struct Finish<std::uint64_t>;

}  // namespace visionops::VISIONOPS_ISA
