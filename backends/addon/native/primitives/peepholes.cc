#include "peepholes.h"

#include <numbers>

namespace visionops {
namespace {

// An instruction's position. A search that fails gives kNone, and every search fails on that.
using Id = std::int16_t;
constexpr Id kNone = -1;

class Joiner {
 public:
  explicit Joiner(const Program& program) : code_(program.code), domain_(program.domain) {
    for (const Instruction& instruction : code_) {
      for (int i = 0; i < instruction.arity; ++i) ++readers_[instruction.args[i]];
    }
  }

  // Its arguments have been joined already.
  void join(Id i) const {
    if (is_float(domain_) && join_activation(i)) return;
    Instruction& instruction = code_[i];
    auto [a, b, unused] = instruction.args;
    if (instruction.op == Op::kPow && equals(b, 2)) instruction = {Op::kMul, 2, {a, a}, 0};
    if (instruction.op == Op::kSum && is_only_read_here(a, Op::kMul) && code_[a].args[0] == code_[a].args[1])
      instruction = {Op::kSumOfSquares, 1, {code_[a].args[0]}, 0};
    if (instruction.op == Op::kAdd) {
      if (!is_only_read_here(a, Op::kMul)) std::swap(a, b);
      if (is_only_read_here(a, Op::kMul))
        instruction = {Op::kMulAdd, 3, {code_[a].args[0], code_[a].args[1], b}, 0};
    }
    if (instruction.op == Op::kMin || instruction.op == Op::kMax) {
      if (!is_number(b)) std::swap(a, b);
      if (is_number(b)) instruction = as_clamp(instruction.op, a, b);
    }
    if (const Id line = clamped(i, 0, 1); is_float(domain_) && is(line, Op::kMulAdd)) {
      instruction = code_[line];
      instruction.op = Op::kHardSigmoid;
    }
  }

 private:
  bool is(Id i, Op op) const { return i != kNone && code_[i].op == op; }
  bool is_only_read_here(Id i, Op op) const { return is(i, op) && readers_[i] == 1; }
  bool is_number(Id i) const { return is(i, Op::kConstant) && code_[i].value == code_[i].value; }
  bool equals(Id i, double number) const {
    if (!is(i, Op::kConstant)) return false;
    if (domain_ != DType::kFloat32) return code_[i].value == number;
    return static_cast<float>(code_[i].value) == static_cast<float>(number);
  }

  // Each of these gives the x of what its comment shows.

  // op(x)
  Id inside(Id i, Op op) const { return is(i, op) ? code_[i].args[0] : kNone; }
  // x + number, or x * number
  Id beside(Id i, Op op, double number) const {
    if (!is(i, op)) return kNone;
    const auto [a, b, unused] = code_[i].args;
    return equals(b, number) ? a : equals(a, number) ? b : kNone;
  }
  // x / number
  Id over(Id i, double number) const {
    return is(i, Op::kDiv) && equals(code_[i].args[1], number) ? code_[i].args[0]
                                                               : beside(i, Op::kMul, 1 / number);
  }
  // op(x, first, second)
  Id with_numbers(Id i, Op op, double first, double second) const {
    const bool matches = is(i, op) && equals(code_[i].args[1], first) && equals(code_[i].args[2], second);
    return matches ? code_[i].args[0] : kNone;
  }
  Id clamped(Id i, double low, double high) const { return with_numbers(i, Op::kClamp, low, high); }
  // relu6(x + 3)
  Id six_hard_sigmoids(Id i) const { return beside(clamped(i, 0, 6), Op::kAdd, 3); }
  // erf(x / sqrt(2))
  Id normal_erf(Id i) const { return over(inside(i, Op::kErf), std::numbers::sqrt2); }
  // 1 + erf(x / sqrt(2))
  Id two_normal_cdfs(Id i) const { return normal_erf(beside(i, Op::kAdd, 1)); }
  // (1 + erf(x / sqrt(2))) / 2
  Id normal_cdf(Id i) const {
    const Id x = normal_erf(with_numbers(i, Op::kMulAdd, 0.5, 0.5));
    return x != kNone ? x : two_normal_cdfs(over(i, 2));
  }

  // A value and the number that multiplies it, which may be the known 1.
  std::pair<Id, Id> factors_of(Id i) const {
    if (is(i, Op::kMul) && is_number(code_[i].args[1])) return {code_[i].args[0], code_[i].args[1]};
    return {i, kOne};
  }

  bool become(Id i, const Instruction& instruction) const {
    code_[i] = instruction;
    return true;
  }

  // In the spellings of our own operators, and of the exporters.
  bool join_activation(Id i) const {
    if (const Id x = six_hard_sigmoids(over(i, 6)); x != kNone)
      return become(i, {Op::kHardSigmoid, 3, {x, kSixth, kHalf}, 0});
    if (is(i, Op::kSelect)) return join_leaky(i);
    for (const int first : {0, 1}) {
      const auto both = [&](Id pair) {
        return std::pair(code_[pair].args[first], code_[pair].args[1 - first]);
      };
      if (is(i, Op::kAdd) && join_elu(i, both(i))) return true;
      if (is(i, Op::kMul) && join_gate(i, both(i))) return true;
      if (const Id product = over(i, 6); is(product, Op::kMul)) {
        const auto [x, gate] = both(product);
        if (six_hard_sigmoids(gate) == x) return become(i, {Op::kHardSwish, 3, {x, kSixth, kHalf}, 0});
      }
      if (const Id product = over(i, 2); is(product, Op::kMul)) {
        const auto [x, gate] = both(product);
        if (two_normal_cdfs(gate) == x) return become(i, {Op::kGelu, 1, {x}, 0});
      }
    }
    return false;
  }

  // x times a function of itself.
  bool join_gate(Id i, std::pair<Id, Id> factors) const {
    const auto [x, gate] = factors;
    if (readers_[gate] > 1) return false;
    if (inside(gate, Op::kSigmoid) == x) return become(i, {Op::kSilu, 1, {x}, 0});
    if (inside(gate, Op::kHardSigmoid) == x)
      return become(i, {Op::kHardSwish, 3, {x, code_[gate].args[1], code_[gate].args[2]}, 0});
    if (normal_cdf(gate) == x) return become(i, {Op::kGelu, 1, {x}, 0});
    const Id whole = over(x, 2);
    return whole != kNone && two_normal_cdfs(gate) == whole && become(i, {Op::kGelu, 1, {whole}, 0});
  }

  // 0 < x ? x : x * slope
  bool join_leaky(Id i) const {
    const auto [test, x, below] = code_[i].args;
    const bool is_sign = equals(inside(test, Op::kLt), 0) && code_[test].args[1] == x;
    return is_sign && inside(below, Op::kMul) == x &&
           become(i, {Op::kLeaky, 2, {x, code_[below].args[1]}, 0});
  }

  // a * max(x, 0) + b * expm1(min(x, 0))
  bool join_elu(Id i, std::pair<Id, Id> terms) const {
    const auto [above, a] = factors_of(terms.first);
    const auto [below, b] = factors_of(terms.second);
    const Id x = clamped(above, 0, kNumbers[kHighest]);
    if (x == kNone || clamped(inside(below, Op::kExpm1), kNumbers[kLowest], 0) != x) return false;
    return std::isfinite(code_[a].value * code_[b].value) && become(i, {Op::kElu, 3, {x, a, b}, 0});
  }

  Instruction as_clamp(Op op, Id x, Id bound) const {
    if (op == Op::kMax) return {Op::kClamp, 3, {x, bound, kHighest}, 0};
    const bool has_low = is_only_read_here(x, Op::kClamp) && code_[x].args[2] == kHighest;
    if (has_low) return {Op::kClamp, 3, {code_[x].args[0], code_[x].args[1], bound}, 0};
    return {Op::kClamp, 3, {x, kLowest, bound}, 0};
  }

  std::span<Instruction> code_;
  DType domain_;
  std::array<std::int16_t, kKnownNumbers + kMaxInstructions> readers_ = {};
};

}  // namespace

void join_instructions(Program& program) {
  const Joiner joiner(program);
  for (Id i = kKnownNumbers; i < std::ssize(program.code); ++i) joiner.join(i);
}

}  // namespace visionops
