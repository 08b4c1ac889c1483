#include "program.h"

#include "domains.h"
#include "peepholes.h"

namespace visionops {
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

}  // namespace

Program Program::read(Planner& planner, const Param& param, Index operands, Index rank) {
  Program program{param["domain"].dtype(), {}};
  const Index count = param["code"].count();
  param.require(is_domain(program.domain), "has no domain");
  param.require(count > 0 && count <= kMaxInstructions && operands <= kMaxOperands, "is empty or too long");
  program.code = planner.array<Instruction>(kKnownNumbers + count);
  if (!planner.ok()) return program;

  for (Index i = 0; i < kKnownNumbers; ++i) program.code[i] = {Op::kConstant, 0, {}, kNumbers[i]};
  std::array<bool, kMaxInstructions> is_per_row{};
  for (Index i = 0; i < count && planner.ok(); ++i) {
    Instruction instruction = read_instruction(param["code"][i], i, program.domain, operands, rank);
    const Op op = instruction.op;
    is_per_row[i] = op > Op::kCoordinate;
    for (std::int16_t& arg : std::span(instruction.args, instruction.arity)) {
      is_per_row[i] = is_reduction(op) || (is_per_row[i] && is_per_row[arg]);
      arg += kKnownNumbers;
    }
    program.code[kKnownNumbers + i] = instruction;
    program.has_reductions |= is_reduction(op);
    program.has_costly_elements |= is_costly(op) && !is_per_row[i];
  }
  program.is_per_row = program.has_reductions && is_per_row[count - 1];
  if (planner.ok()) join_instructions(program);
  return program;
}

}  // namespace visionops
