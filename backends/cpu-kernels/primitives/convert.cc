#include "convert.h"

#include "../common/math.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Calls body with `data` as a pointer to its elements, of a dtype that T can stand for.
template <typename T, typename Body>
void with_elements(void* data, DType dtype, const Body& body) {
  if constexpr (std::is_floating_point_v<T>) {
    if (dtype == DType::kFloat32) return body(static_cast<float*>(data));
    if (dtype == DType::kFloat16) return body(static_cast<Half*>(data));
    if (dtype == DType::kFloat64) return body(static_cast<double*>(data));
  }
  if (dtype == DType::kInt32) return body(static_cast<std::int32_t*>(data));
  if (dtype == DType::kInt64) return body(static_cast<std::int64_t*>(data));
  if (dtype == DType::kInt8) return body(static_cast<std::int8_t*>(data));
  body(static_cast<std::uint8_t*>(data));
}

// A wider type would be read past the margin, and nothing converts between doubles and halves.
template <typename T, typename Stored>
constexpr bool kHasVectors = sizeof(Stored) <= sizeof(T) && !(sizeof(T) == 8 && std::is_same_v<Stored, Half>);

template <typename T, typename Stored>
ALWAYS_INLINE T load_element(const Stored* from) {
  if constexpr (std::is_same_v<Stored, Half>) {
    return widen(Halves{*from})[0];
  } else {
    return static_cast<T>(*from);
  }
}

template <typename T, typename Stored>
ALWAYS_INLINE Vec<T> load_vector(const Stored* from) {
  // Compilers convert bytes well only through integers.
  if constexpr (sizeof(Stored) == 1) {
    return __builtin_convertvector(load<Vec<Signed<T>>>(from), Vec<T>);
  } else {
    return load<Vec<T>>(from);
  }
}

// Every second, third or fourth byte, which is a channel of a picture. Each lane picks its word, and then its
// byte.
template <typename T, typename Byte>
void load_channel(const Byte* from, Index step, Index count, T* tile) {
  using Words = Vec<Signed<T>>;
  using Bits = BitsOf<Words>;
  constexpr int kWordBytes = sizeof(T), kTopByte = 8 * (kWordBytes - 1);
  const Words places = iota<Words>() * static_cast<Signed<T>>(step);
  const Bits shifts = std::bit_cast<Bits>(kTopByte - places % kWordBytes * 8);
  for (Index i = 0; i < count; i += kLanes<T>) {
    Words words;
    std::memcpy(&words, from + i * step, sizeof words);
    const Bits topmost = std::bit_cast<Bits>(permute(words, places / kWordBytes)) << shifts;
    const Words bytes = std::is_signed_v<Byte> ? std::bit_cast<Words>(topmost) >> kTopByte
                                               : std::bit_cast<Words>(topmost >> kTopByte);
    store(tile + i, __builtin_convertvector(bytes, Vec<T>));
  }
}

template <typename T, typename Stored>
void load_rows(const Stored* from, Index step, Index row_step, TileShape shape, T* tile) {
  for (Index row = 0; row < shape.rows; ++row, tile += shape.pitch) {
    const Stored* first = from + row * row_step;
    if (step == 0) {
      const Vec<T> repeated = splat<Vec<T>>(load_element<T>(first));
      for (Index i = 0; i < shape.width; i += kLanes<T>) store(tile + i, repeated);
      continue;
    }
    if constexpr (kHasVectors<T, Stored>) {
      if (step == 1) {
        for (Index i = 0; i < shape.width; i += kLanes<T>) store(tile + i, load_vector<T>(first + i));
        continue;
      }
    }
    // SSE2 has neither the permute nor the shift, and four lanes would gain little.
    if constexpr (kVectorBytes > 16 && sizeof(Stored) == 1) {
      if (step > 1 && step <= 4) {
        load_channel(first, step, shape.width, tile);
        continue;
      }
    }
    for (Index i = 0; i < shape.width; ++i) tile[i] = load_element<T>(first + i * step);
  }
}

template <typename T>
void load_coordinates(const Matrix& from, TileShape shape, T* tile) {
  using Whole = Vec<Signed<T>>;
  // A coordinate is below 2^31, but those of the lanes past a row's end need not be.
  const auto lanes = iota<BitsOf<Whole>>() * static_cast<Signed<T>>(from.step);
  for (Index row = 0; row < shape.rows; ++row, tile += shape.pitch) {
    for (Index i = 0; i < shape.width; i += kLanes<T>) {
      const auto first = static_cast<Signed<T>>(from.offset + row * from.row_step + i * from.step);
      store(tile + i, std::bit_cast<Whole>(lanes + first));
    }
  }
}

// The float next to a double whose last bit is 1, unless the double is a float. A half rounds from that as it
// would from the double.
float round_to_odd(double value) {
  const float nearest = static_cast<float>(value);
  const auto bits = std::bit_cast<std::uint32_t>(nearest);
  if (nearest == value || value != value || bits % 2 == 1) return nearest;
  return std::bit_cast<float>(std::abs(nearest) < std::abs(value) ? bits + 1 : bits - 1);
}

template <typename Stored, typename T>
ALWAYS_INLINE Stored stored_element(T value) {
  using Limits = std::numeric_limits<Stored>;
  if constexpr (std::is_same_v<Stored, Half>) {
    return narrow(Vec<float>{round_to_odd(value)})[0];
  } else if constexpr (std::is_floating_point_v<T> && Limits::is_integer) {
    if (value != value) return 0;
    if (value >= static_cast<T>(Limits::max())) return Limits::max();
    return value <= static_cast<T>(Limits::min()) ? Limits::min() : static_cast<Stored>(value);
  } else {
    return static_cast<Stored>(value);
  }
}

// The values in a type from which `store` makes the same as `stored_element`.
template <typename Stored, typename V>
ALWAYS_INLINE auto storable(V values) {
  using T = Element<V>;
  using Limits = std::numeric_limits<Stored>;
  if constexpr (std::is_floating_point_v<T> && Limits::is_integer && !std::is_same_v<Stored, Half>) {
    using Whole = Vec<Signed<T>>;
    const V least = splat<V>(Limits::min());
    // The largest integer may round up to a float that is out of range.
    const auto saturates = values >= static_cast<T>(Limits::max());
    const V inside = values != values ? V{} : saturates ? V{} : values < least ? least : values;
    return saturates ? splat<Whole>(Limits::max()) : __builtin_convertvector(inside, Whole);
  } else {
    return values;
  }
}

template <typename T, typename Stored>
void store_rows(const T* tile, TileShape shape, Stored* to, Index step, Index row_step, bool is_bool) {
  using V = Vec<T>;
  using Whole = Vec<Signed<T>>;
  is_bool = is_bool && sizeof(Stored) == 1;
  for (Index row = 0; row < shape.rows; ++row, tile += shape.pitch) {
    Stored* first = to + row * row_step;
    if constexpr (kHasVectors<T, Stored>) {
      if (step == 1) {
        for (Index i = 0; i < shape.width; i += kLanes<T>) {
          const V values = load<V>(tile + i);
          if constexpr (sizeof(Stored) == 1) {
            const Whole truth = values != 0 ? splat<Whole>(1) : Whole{};
            store(first + i, is_bool ? truth : storable<Stored>(values), shape.width - i);
          } else {
            store(first + i, storable<Stored>(values), shape.width - i);
          }
        }
        continue;
      }
    }
    for (Index i = 0; i < shape.width; ++i)
      first[i * step] = is_bool ? tile[i] != 0 : stored_element<Stored>(tile[i]);
  }
}

// Rows that continue one another on both sides are one row.
TileShape joined(const TileShape& shape, const Matrix& matrix) {
  if (shape.width != shape.pitch || matrix.row_step != shape.width * matrix.step) return shape;
  return {1, shape.length(), shape.length()};
}

}  // namespace

template <typename T>
void load_matrix(const Matrix& from, const TileShape& shape, T* tile) {
  const TileShape rows = joined(shape, from);
  if (!from.data) return load_coordinates(from, rows, tile);
  with_elements<T>(from.data, from.dtype, [&](const auto* data) {
    load_rows(data + from.offset, from.step, from.row_step, rows, tile);
  });
}

template <typename T>
void store_matrix(const T* tile, const TileShape& shape, const Matrix& to) {
  with_elements<T>(to.data, to.dtype, [&](auto* data) {
    store_rows(tile, joined(shape, to), data + to.offset, to.step, to.row_step, to.dtype == DType::kBool);
  });
}

template void load_matrix(const Matrix&, const TileShape&, float*);
template void load_matrix(const Matrix&, const TileShape&, double*);
template void load_matrix(const Matrix&, const TileShape&, std::int32_t*);
template void load_matrix(const Matrix&, const TileShape&, std::int64_t*);
template void store_matrix(const float*, const TileShape&, const Matrix&);
template void store_matrix(const double*, const TileShape&, const Matrix&);
template void store_matrix(const std::int32_t*, const TileShape&, const Matrix&);
template void store_matrix(const std::int64_t*, const TileShape&, const Matrix&);

}  // namespace visionops::VISIONOPS_ISA
