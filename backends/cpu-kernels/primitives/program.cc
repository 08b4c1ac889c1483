// Reads a program, and joins the instructions that one pass over a tile can do together.
#include "program.h"

#include <limits>

namespace visionops::VISIONOPS_ISA {
namespace {

constexpr int arity_of(Op op) {
  if (op <= Op::kConstant) return 0;
  if (op == Op::kSelect) return 3;
  return op >= Op::kAdd && op <= Op::kLe ? 2 : 1;
}

Instruction read_instruction(const Param& param, Index position, DType domain, Index operands, Index rank) {
  // clang-format off
  const Op op = param["op"].word<Op>({
      "operand", "coordinate", "constant",
      "sqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tanh", "erf", "sigmoid",
      "neg", "abs", "floor", "ceil", "round", "trunc",
      "add", "sub", "mul", "div", "rem", "pow", "min", "max", "eq", "lt", "le",
      "select",
      "sum", "amin", "amax", "prod"});
  // clang-format on
  param.require(is_float(domain) || !is_costly(op), "needs floats");
  Instruction instruction{op, arity_of(op), {}, 0};
  if (op == Op::kOperand) instruction.value = param["value"].integer(0, operands - 1);
  if (op == Op::kCoordinate) instruction.value = kMaxOperands + param["value"].integer(0, rank - 1);
  if (op == Op::kConstant) {
    constexpr Index kExact = Index{1} << 53;
    instruction.value = is_float(domain) ? param["value"].number() : param["value"].integer(-kExact, kExact);
  }
  if (instruction.arity == 0) return instruction;
  const auto args = param["args"].integers<std::int16_t>(0, position - 1);
  if (param.require(std::ssize(args) == instruction.arity, "has the wrong number of arguments"))
    std::ranges::copy(args, instruction.args);
  return instruction;
}

// Peepholes. What they leave unread is never scheduled.
class Joiner {
 public:
  // The program's first two instructions are its infinities.
  static constexpr std::int16_t kLowest = 0, kHighest = 1, kReserved = 2;

  explicit Joiner(std::span<Instruction> code) : code_(code) {
    for (const Instruction& instruction : code) {
      for (int i = 0; i < instruction.arity; ++i) ++readers_[instruction.args[i]];
    }
  }

  void join(Instruction& instruction) const {
    auto [a, b, unused] = instruction.args;
    if (instruction.op == Op::kPow && is_number(b) && code_[b].value == 2)
      instruction = {Op::kMul, 2, {a, a}, 0};
    if (instruction.op == Op::kSum && is_only_read_here(a, Op::kMul) && code_[a].args[0] == code_[a].args[1])
      instruction = {Op::kSumOfSquares, 1, {code_[a].args[0]}, 0};
    if (instruction.op == Op::kMul && !join_gate(instruction, a, b)) join_gate(instruction, b, a);
    if (instruction.op == Op::kAdd) {
      if (!is_only_read_here(a, Op::kMul)) std::swap(a, b);
      if (is_only_read_here(a, Op::kMul))
        instruction = {Op::kMulAdd, 3, {code_[a].args[0], code_[a].args[1], b}, 0};
    }
    if (instruction.op == Op::kMin || instruction.op == Op::kMax) {
      if (!is_number(b)) std::swap(a, b);
      if (is_number(b)) instruction = as_clamp(instruction.op, a, b);
    }
  }

 private:
  bool is_number(Index i) const { return code_[i].op == Op::kConstant && code_[i].value == code_[i].value; }
  bool is_only_read_here(Index i, Op op) const { return code_[i].op == op && readers_[i] == 1; }

  // x times a function of itself, as in the activations of mobile networks.
  bool join_gate(Instruction& product, std::int16_t x, std::int16_t gate) const {
    const auto [inner, low, high] = code_[gate].args;
    if (is_only_read_here(gate, Op::kSigmoid) && inner == x) product = {Op::kSilu, 1, {x}, 0};
    const bool is_unit_clamp =
        is_only_read_here(gate, Op::kClamp) && code_[low].value == 0 && code_[high].value == 1;
    if (is_unit_clamp && code_[inner].op == Op::kMulAdd && code_[inner].args[0] == x)
      product = {Op::kHardSwish, 3, {x, code_[inner].args[1], code_[inner].args[2]}, 0};
    return product.op != Op::kMul;
  }

  Instruction as_clamp(Op op, std::int16_t x, std::int16_t bound) const {
    if (op == Op::kMax) return {Op::kClamp, 3, {x, bound, kHighest}, 0};
    const bool has_low = is_only_read_here(x, Op::kClamp) && code_[x].args[2] == kHighest;
    if (has_low) return {Op::kClamp, 3, {code_[x].args[0], code_[x].args[1], bound}, 0};
    return {Op::kClamp, 3, {x, kLowest, bound}, 0};
  }

  std::span<Instruction> code_;
  std::array<std::int16_t, kMaxInstructions + kReserved> readers_ = {};
};

}  // namespace

Program Program::read(Planner& planner, const Param& param, Index operands, Index rank) {
  Program program{param["domain"].dtype(), {}};
  const Index count = param["code"].count();
  param.require(is_domain(program.domain), "has no domain");
  param.require(count > 0 && count <= kMaxInstructions && operands <= kMaxOperands, "is empty or too long");
  program.code = planner.array<Instruction>(Joiner::kReserved + count);
  if (!planner.ok()) return program;

  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  program.code[Joiner::kLowest] = {Op::kConstant, 0, {}, -kInfinity};
  program.code[Joiner::kHighest] = {Op::kConstant, 0, {}, kInfinity};
  std::array<bool, kMaxInstructions> is_per_row{};
  for (Index i = 0; i < count && planner.ok(); ++i) {
    Instruction instruction = read_instruction(param["code"][i], i, program.domain, operands, rank);
    const Op op = instruction.op;
    is_per_row[i] = op > Op::kCoordinate;
    for (std::int16_t& arg : std::span(instruction.args, instruction.arity)) {
      is_per_row[i] = is_reduction(op) || (is_per_row[i] && is_per_row[arg]);
      arg += Joiner::kReserved;
    }
    program.code[Joiner::kReserved + i] = instruction;
    program.has_reductions |= is_reduction(op);
    program.has_costly_elements |= is_costly(op) && !is_per_row[i];
  }
  program.is_per_row = program.has_reductions && is_per_row[count - 1];
  if (!planner.ok()) return program;
  const Joiner joiner(program.code);
  for (Instruction& instruction : program.code) joiner.join(instruction);
  return program;
}

}  // namespace visionops::VISIONOPS_ISA
