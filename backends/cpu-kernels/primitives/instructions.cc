#include "instructions.h"

#include "../common/curve.h"
#include "arithmetic.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// The arguments of one instruction. Each method takes a function of as many of them as it wants.
template <typename T>
class Elementwise {
  using V = Vec<T>;
  static constexpr int N = kLanes<T>;

 public:
  Value<T> a, b, c;
  T* result;
  TileShape shape;
  Streams next;

  // For a function that takes about as long as its loads: a row's number stays in a register.
  template <typename Function>
  ALWAYS_INLINE void cheap(const Function& function) const {
    constexpr int kArity = arity_of<Function>();
    if (a.step == 0) return costly(function);
    if (kArity == 3 && c.step == 0)
      return b.step == 0 ? specialised<false, false>(function) : specialised<true, false>(function);
    return kArity > 1 && b.step == 0 ? specialised<false, true>(function) : specialised<true, true>(function);
  }

  template <typename Function>
  ALWAYS_INLINE void costly(const Function& function) const {
    auto [input, output] = next;
    for (Index row = 0; row < shape.rows; ++row) {
      V numbers[3];
      const T *x = row_of(a, row, numbers[0]), *y = row_of(b, row, numbers[1]),
              *z = row_of(c, row, numbers[2]);
      T* const to = result + row * shape.pitch;
      for (Index i = 0; i < shape.width; i += N, input += sizeof(V), output += sizeof(V)) {
        if (next.input) {
          prefetch_line(input);
          prefetch_line(output);
        }
        store(to + i,
              apply(function, load<V>(x + i * a.step), load<V>(y + i * b.step), load<V>(z + i * c.step)),
              shape.width - i);
      }
    }
  }

  // For a function of two scalars.
  template <typename Function>
  ALWAYS_INLINE void by_lanes(const Function& function) const {
    costly([&](V x, V y) { return lane_by_lane(function, x, y); });
  }

 private:
  template <typename Function>
  static constexpr int arity_of() {
    return std::is_invocable_v<Function, V> ? 1 : std::is_invocable_v<Function, V, V> ? 2 : 3;
  }

  template <typename Function>
  ALWAYS_INLINE static V apply(const Function& function, V x, V y, V z) {
    if constexpr (arity_of<Function>() == 1) {
      return function(x);
    } else if constexpr (arity_of<Function>() == 2) {
      return function(x, y);
    } else {
      return function(x, y, z);
    }
  }

  // A row of vectors, or its number in all lanes of `spare`.
  ALWAYS_INLINE static const T* row_of(const Value<T>& value, Index row, V& spare) {
    const T* first = value.data + row * value.pitch;
    if (value.step == 1) return first;
    spare = splat<V>(*first);
    return reinterpret_cast<const T*>(&spare);
  }

  template <bool BVaries, bool CVaries, typename Function>
  ALWAYS_INLINE void specialised(const Function& function) const {
    const Index whole = shape.width / N * N;
    for (Index row = 0; row < shape.rows; ++row) {
      const T *x = a.data + row * a.pitch, *y = b.data + row * b.pitch, *z = c.data + row * c.pitch;
      const V y_number = splat<V>(*y), z_number = splat<V>(*z);
      const auto at = [&](Index i) {
        return apply(function, load<V>(x + i), BVaries ? load<V>(y + i) : y_number,
                     CVaries ? load<V>(z + i) : z_number);
      };
      T* const to = result + row * shape.pitch;
      _Pragma("GCC unroll 2") for (Index i = 0; i < whole; i += N) store(to + i, at(i));
      if (whole < shape.width) store(to + whole, at(whole), shape.width - whole);
    }
  }
};

template <typename T>
ALWAYS_INLINE void compute_floats(Op op, const Elementwise<T>& each) {
  using V = Vec<T>;
  switch (op) {
    case Op::kSqrt:
      return each.costly([](V x) { return square_root(x); });
    case Op::kExp:
      return each.costly([](V x) { return exponential(x); });
    case Op::kExpm1:
      return each.costly([](V x) { return exponential_minus_one(x); });
    case Op::kLog:
      return each.costly([](V x) { return logarithm(x); });
    case Op::kLog1p:
      return each.costly([](V x) { return logarithm_of_one_plus(x); });
    case Op::kSin:
      return each.costly([](V x) { return sine<0>(x); });
    case Op::kCos:
      return each.costly([](V x) { return sine<1>(x); });
    case Op::kTanh:
      return each.costly([](V x) { return hyperbolic_tangent(x); });
    case Op::kErf:
      return each.costly([](V x) { return error_function(x); });
    case Op::kSigmoid:
      return each.costly([](V x) { return sigmoid(x); });
    case Op::kLeaky:
      return each.cheap([](V x, V a) { return bend<Curve::kLeaky>(x, a, a); });
    case Op::kHardSigmoid:
      return each.costly([](V x, V a, V b) { return bend<Curve::kHardSigmoid>(x, a, b); });
    case Op::kHardSwish:
      return each.cheap([](V x, V a, V b) { return bend<Curve::kHardSwish>(x, a, b); });
    case Op::kElu:
      return each.costly([](V x, V a, V b) { return bend<Curve::kElu>(x, a, b); });
    case Op::kSilu:
      return each.costly([](V x) { return bend<Curve::kSilu>(x, x, x); });
    case Op::kGelu:
      return each.costly([](V x) { return bend<Curve::kGelu>(x, x, x); });
    case Op::kNeg:
      return each.costly([](V x) { return -x; });
    case Op::kAbs:
      return each.costly([](V x) { return magnitude(x); });
    case Op::kFloor:
      return each.costly([](V x) { return round_down(x); });
    case Op::kCeil:
      return each.costly([](V x) { return -round_down(-x); });
    case Op::kRound:
      return each.costly([](V x) { return round_to_even(x); });
    case Op::kTrunc:
      return each.costly([](V x) { return with_sign_of(x, round_down(magnitude(x))); });
    case Op::kDiv:
      return each.costly([](V x, V y) { return x / y; });
    case Op::kRem:
      return each.by_lanes([](T x, T y) { return std::fmod(x, y); });
    default:
      return each.by_lanes([](T x, T y) { return std::pow(x, y); });
  }
}

// A negative power is a fraction, which truncates to 0 unless the base is 1 or -1.
template <typename T>
T integer_power(T base, T exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  T result = 1;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) result = times(result, base);
    base = times(base, base);
  }
  return result;
}

template <typename T>
ALWAYS_INLINE void compute_integers(Op op, const Elementwise<T>& each) {
  using V = Vec<T>;
  switch (op) {
    case Op::kNeg:
      return each.costly([](V x) { return minus(V{}, x); });
    case Op::kAbs:
      return each.costly([](V x) { return x < 0 ? minus(V{}, x) : x; });
    // The processor traps on both a divisor of 0 and the least integer over -1.
    case Op::kDiv:
      return each.by_lanes([](T x, T y) { return y == 0 ? 0 : y == -1 ? minus(T{}, x) : x / y; });
    case Op::kRem:
      return each.by_lanes([](T x, T y) { return y == 0 || y == -1 ? 0 : x % y; });
    case Op::kPow:
      return each.by_lanes(integer_power<T>);
    // The roundings.
    default:
      return each.costly([](V x) { return x; });
  }
}

}  // namespace

template <typename T>
void compute(Op op, const Value<T>& a, const Value<T>& b, const Value<T>& c, T* result,
             const TileShape& shape, const Streams& next) {
  using V = Vec<T>;
  const auto runs_on = [&](const Value<T>& value) { return value.pitch == value.step * shape.width; };
  const bool is_one_row = shape.pitch == shape.width && runs_on(a) && runs_on(b) && runs_on(c);
  const TileShape rows{is_one_row ? 1 : shape.rows, is_one_row ? shape.length() : shape.width, shape.pitch};
  const bool swaps = a.step == 0 && (op == Op::kAdd || op == Op::kMul || op == Op::kMulAdd);
  const Elementwise<T> each{swaps ? b : a, swaps ? a : b, c, result, rows, next};
  switch (op) {
    case Op::kAdd:
      return each.cheap([](V x, V y) { return plus(x, y); });
    case Op::kSub:
      return each.cheap([](V x, V y) { return minus(x, y); });
    case Op::kMul:
      return each.cheap([](V x, V y) { return times(x, y); });
    case Op::kMulAdd:
      return each.cheap([](V x, V y, V z) { return plus(times(x, y), z); });
    case Op::kClamp:
      return each.cheap(
          [low = splat<V>(*b.data), high = splat<V>(*c.data)](V x) { return clamp(x, low, high); });
    case Op::kMin:
      return each.costly([](V x, V y) { return minimum(x, y); });
    case Op::kMax:
      return each.costly([](V x, V y) { return maximum(x, y); });
    case Op::kEq:
      return each.costly([](V x, V y) { return x == y ? splat<V>(1) : V{}; });
    case Op::kLt:
      return each.costly([](V x, V y) { return x < y ? splat<V>(1) : V{}; });
    case Op::kLe:
      return each.costly([](V x, V y) { return x <= y ? splat<V>(1) : V{}; });
    case Op::kSelect:
      return each.costly([](V x, V y, V z) { return x != 0 ? y : z; });
    default:
      if constexpr (std::is_floating_point_v<T>) {
        return compute_floats(op, each);
      } else {
        return compute_integers(op, each);
      }
  }
}

template void compute(Op, const Value<float>&, const Value<float>&, const Value<float>&, float*,
                      const TileShape&, const Streams&);
template void compute(Op, const Value<double>&, const Value<double>&, const Value<double>&, double*,
                      const TileShape&, const Streams&);
template void compute(Op, const Value<std::int32_t>&, const Value<std::int32_t>&, const Value<std::int32_t>&,
                      std::int32_t*, const TileShape&, const Streams&);
template void compute(Op, const Value<std::int64_t>&, const Value<std::int64_t>&, const Value<std::int64_t>&,
                      std::int64_t*, const TileShape&, const Streams&);

}  // namespace visionops::VISIONOPS_ISA
