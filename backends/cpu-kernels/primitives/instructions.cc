#include "instructions.h"

#include "../common/math.h"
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
  Index count;

  // For a function that takes about as long as its loads.
  template <typename Function>
  ALWAYS_INLINE void cheap(const Function& function) {
    for (; count >= kUnrolled * N; advance(kUnrolled * N)) {
      V results[kUnrolled];
      UNROLLED for (int i = 0; i < kUnrolled; ++i) results[i] = at(function, i * N, i * N, i * N);
      UNROLLED for (int i = 0; i < kUnrolled; ++i) store(result + i * N, results[i]);
    }
    costly(function);
  }

  template <typename Function>
  ALWAYS_INLINE void costly(const Function& function) {
    for (Index i = 0; i < count; i += N)
      store(result + i, at(function, i * a.step, i * b.step, i * c.step), count - i);
  }

  // For a function of scalars.
  template <typename Function>
  ALWAYS_INLINE void by_lanes(const Function& function) {
    for (Index i = 0; i < count; ++i) result[i] = function(a.data[i * a.step], b.data[i * b.step]);
  }

 private:
  template <typename Function>
  ALWAYS_INLINE V at(const Function& function, Index in_a, Index in_b, Index in_c) const {
    if constexpr (std::is_invocable_v<Function, V>) {
      return function(load<V>(a.data + in_a));
    } else if constexpr (std::is_invocable_v<Function, V, V>) {
      return function(load<V>(a.data + in_a), load<V>(b.data + in_b));
    } else {
      return function(load<V>(a.data + in_a), load<V>(b.data + in_b), load<V>(c.data + in_c));
    }
  }

  ALWAYS_INLINE void advance(Index elements) {
    a.data += elements * a.step;
    b.data += elements * b.step;
    c.data += elements * c.step;
    result += elements;
    count -= elements;
  }
};

template <typename T>
void compute_floats(Op op, Elementwise<T> each) {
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
void compute_integers(Op op, Elementwise<T> each) {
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
void compute(Op op, const Value<T>& a, const Value<T>& b, const Value<T>& c, T* result, Index count) {
  using V = Vec<T>;
  Elementwise<T> each{a, b, c, result, count};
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
      return each.cheap([low = load<V>(b.data), high = load<V>(c.data)](V x) { return clamp(x, low, high); });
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

template void compute(Op, const Value<float>&, const Value<float>&, const Value<float>&, float*, Index);
template void compute(Op, const Value<double>&, const Value<double>&, const Value<double>&, double*, Index);
template void compute(Op, const Value<std::int32_t>&, const Value<std::int32_t>&, const Value<std::int32_t>&,
                      std::int32_t*, Index);
template void compute(Op, const Value<std::int64_t>&, const Value<std::int64_t>&, const Value<std::int64_t>&,
                      std::int64_t*, Index);

}  // namespace visionops::VISIONOPS_ISA
