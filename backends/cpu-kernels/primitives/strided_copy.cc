#include "strided_copy.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// From here on the C library's copy wins, since it need not read the lines that it overwrites.
constexpr Index kLongRowBytes = 2048;
// Up to this many lines are woven together or picked apart by permutes. Beyond, a transpose has fewer.
constexpr Index kMostWoven = 4;

// Two axes of a copy.
template <typename T>
struct Plane {
  using V = Vec<T>;
  using Lanes = Vec<Signed<T>>;
  static constexpr int N = kLanes<T>;

  Index width, rows;
  Index to_step, to_row, from_step, from_row;

  void by_elements(T* to, const T* from) const {
    const Plane p = *this;
    for (Index row = 0; row < p.rows; ++row) {
      for (Index i = 0; i < p.width; ++i)
        to[row * p.to_row + i * p.to_step] = from[row * p.from_row + i * p.from_step];
    }
  }

  // vector(row, i) gives the elements of a source row from i on.
  template <typename Vector>
  ALWAYS_INLINE void by_vectors(T* to, const T* from, const Vector& vector) const {
    const Plane p = *this;
    for (Index row = 0; row < p.rows; ++row) {
      for (Index i = 0; i < p.width; i += N)
        store(to + row * p.to_row + i, vector(from + row * p.from_row, i), p.width - i);
    }
  }

  void by_rows(T* to, const T* from) const {
    if (width * static_cast<Index>(sizeof(T)) < kLongRowBytes)
      return by_vectors(to, from, [](const T* row, Index i) { return load<V>(row + i); });
    for (Index row = 0; row < rows; ++row)
      std::memcpy(to + row * to_row, from + row * from_row, width * sizeof(T));
  }

  void repeating(T* to, const T* from) const {
    by_vectors(to, from, [](const T* row, Index) { return splat<V>(*row); });
  }

  // Every second, third or fourth element.
  void picking(T* to, const T* from) const {
    const Lanes wanted = iota<Lanes>() * static_cast<Signed<T>>(from_step);
    by_vectors(to, from, [wanted, step = from_step, width = width](const T* row, Index i) {
      const Index reach = (std::min<Index>(N, width - i) - 1) * step;
      const T* first = row + i * step;
      const auto pair = [&](Index k) {
        return permute(load<V>(first + k), load<V>(first + (k + N <= reach ? k + N : k)),
                       wanted & (2 * N - 1));
      };
      const V values = reach < 2 * N ? pair(0) : wanted < 2 * N ? pair(0) : pair(2 * N);
      return values;
    });
  }

  // The `width` source lines take turns in one dense line, as a pixel shuffle has them.
  template <int Lines>
  void weaving(T* to, const T* from) const {
    const Plane p = *this;
    for (Index row = 0; row < p.rows; row += N) {
      V lines[Lines];
      UNROLLED for (int k = 0; k < Lines; ++k) lines[k] = load<V>(from + k * p.from_step + row);
      UNROLLED for (int part = 0; part < Lines; ++part) {
        const Lanes place = iota<Lanes>() + part * N;
        V woven = permute(lines[0], place / Lines);
        UNROLLED for (int k = 1; k < Lines; ++k) woven =
            place % Lines == k ? permute(lines[k], place / Lines) : woven;
        const Index first = row * Lines + part * N;
        if (first < p.rows * Lines) store(to + first, woven, p.rows * Lines - first);
      }
    }
  }

  void transposing(T* to, const T* from) const {
    const Plane p = *this;
    const auto square = [&](Index row, Index i, auto rows, auto width) {
      V vectors[N];
      UNROLLED for (int k = 0; k < N; ++k) vectors[k] =
          k < width ? load<V>(from + (i + k) * p.from_step + row) : V{};
      transpose(vectors);
      UNROLLED for (int k = 0; k < N; ++k) {
        if (k < rows) store(to + (row + k) * p.to_row + i, vectors[k], width);
      }
    };
    constexpr std::integral_constant<Index, N> kWhole;
    for (Index row = 0; row < p.rows; row += N) {
      Index i = 0;
      if (row + N <= p.rows) {
        for (; i + N <= p.width; i += N) square(row, i, kWhole, kWhole);
      }
      for (; i < p.width; i += N)
        square(row, i, std::min<Index>(N, p.rows - row), std::min<Index>(N, p.width - i));
    }
  }
};

template <typename T>
using Method = void (Plane<T>::*)(T*, const T*) const;

template <typename T>
Method<T> method_for(const Plane<T>& plane) {
  using P = Plane<T>;
  if (plane.to_step != 1) return &P::by_elements;
  if (plane.from_step == 1) return &P::by_rows;
  if (plane.from_step == 0) return &P::repeating;
  if constexpr (sizeof(T) >= 4) {
    if (plane.from_row == 1 && plane.to_row == plane.width) {
      if (plane.width == 2) return &P::template weaving<2>;
      if (plane.width == 3) return &P::template weaving<3>;
      if (plane.width == 4) return &P::template weaving<4>;
    }
    if (plane.from_step > 1 && plane.from_step <= kMostWoven) return &P::picking;
    if (plane.from_row == 1) return &P::transposing;
  }
  return &P::by_elements;
}

}  // namespace

void copy_strided(Nest<2> nest, DType dtype, void* to, Index to_offset, const void* from, Index from_offset) {
  nest.coalesce(0);
  // A plane has the axis that the destination runs along. Its other one is the source's if that takes a
  // transpose, and otherwise one that is long enough to pay for the call.
  const Index step = nest[0].strides[1];
  const bool transposes = step != 1 && (step > kMostWoven || step < 0);
  for (int i = 2; i < nest.rank(); ++i) {
    const bool is_longer = nest[1].size <= kMostWoven && nest[i].size > nest[1].size;
    if (transposes ? nest[i].strides[1] == 1 : is_longer) nest.move(i, 1);
  }
  nest[0].chunk = nest[0].size;
  nest[1].chunk = nest[1].size;
  with_bits(dtype, [&]<typename T>() {
    const Plane<T> plane{nest[0].size,       nest[1].size,       nest[0].strides[0],
                         nest[1].strides[0], nest[0].strides[1], nest[1].strides[1]};
    const Method<T> method = method_for(plane);
    for (Index index = 0, planes = nest.tiles(); index < planes; ++index) {
      const auto offsets = nest.tile(index).offsets;
      (plane.*method)(static_cast<T*>(to) + (to_offset + offsets[0]),
                      static_cast<const T*>(from) + (from_offset + offsets[1]));
    }
  });
}

void copy_tensor(Host& host, const Tensor& from, const Tensor& to) {
  auto nest = Nest<2>::over(to.shape, {to.strides.data(), from.strides.data()}, [](Index) { return true; });
  nest.choose_tiles(kTaskElements, kTaskElements);
  nest.for_each_tile(host, 1, [&](const auto& tile, int) {
    Nest<2> block;
    block.add({tile.width, nest[0].strides});
    block.add({tile.rows, nest[1].strides});
    copy_strided(block, to.dtype, to.data, tile.offsets[0], from.data, tile.offsets[1]);
  });
}

}  // namespace visionops::VISIONOPS_ISA
