#include "fused_epilogue.h"

#include "../gemm/gemm.h"
#include "interpreter.h"

namespace visionops::VISIONOPS_ISA {
namespace {

template <typename T>
class FusedEpilogue final : public TileProgram {
 public:
  FusedEpilogue(const EpiloguePlan& plan, const Call& call, Host& host)
      : plan_(plan),
        length_(plan.channels + kWidest),
        memory_(host, plan.schedule, {plan.schedule, {kPixels, kWidest, kWidest}, 1}),
        operands_(host, std::ssize(plan.operands) * length_),
        results_(host, kPixels * kWidest) {
    parallel(host, !plan.operands.empty(), [&](Index, int) {
      std::fill_n(operands_.data(), plan.operands.size() * length_, T{});
      for (std::size_t i = 0; i < plan.operands.size(); ++i) {
        const Tensor& tensor = call.inputs[plan.operands[i]];
        load_matrix({tensor.data, tensor.dtype, 0, tensor.elements > 1, 0}, {1, plan.channels, length_},
                    operands_.data() + i * length_);
      }
    });
  }

  void write(const void* tile, Index pitch, const Target& to, Index first_channel,
             int worker) const override {
    assert(pitch <= kWidest && pitch % kLanes<T> == 0);
    Interpreter<T> interpreter(memory_, worker);
    interpreter.run_rows(plan_.schedule.passes[0], 1);
    Matrix sources[kMaxOperands];
    sources[0] = {const_cast<void*>(tile), kDomain<T>, 0, 1, pitch};
    for (std::size_t i = 0; i < plan_.operands.size(); ++i)
      sources[i + 1] = {operands_.data() + i * length_, kDomain<T>, first_channel, 1, 0};

    const bool has_whole_rows = to.view.rows.stride == to.view.columns.size * to.view.columns.stride;
    const ImageView all = has_whole_rows ? to.view.flattened() : to.view;
    const Index pixels = kWidest / pitch * kPixels;
    for (Index n = 0; n < all.batch.size; ++n) {
      for (Index row = 0; row < all.rows.size; ++row) {
        for (Index first = 0; first < all.columns.size; first += pixels) {
          const Range columns = Range{first, first + pixels}.clipped(all.columns.size);
          const ImageView y = all.crop({{n, n + 1}, {row, row + 1}, columns, {0, all.channels.size}});
          write_run(interpreter, sources, y, to.residual, results_[worker]);
          sources[0].offset += columns.size() * pitch;
        }
      }
    }
  }

 private:
  // A GEMM's widest panel, and as many of its pixels as a planar store transposes at once.
  static constexpr Index kWidest = kMaxNrVectors * kLanes<T>, kPixels = 16;

  void write_run(Interpreter<T>& interpreter, const Matrix* sources, const ImageView& y, const void* residual,
                 T* spare) const {
    const Index pitch = sources[0].row_step;
    const TileShape shape{y.columns.size, pitch, pitch};
    if (residual) {
      ImageView added = y;
      added.data = const_cast<void*>(residual);
      read_tile(added, spare, pitch);
      T* sums = static_cast<T*>(sources[0].data) + sources[0].offset;
      compute<T>(Op::kAdd, {sums, 1, pitch}, {spare, 1, pitch}, {sums, 1, pitch}, sums, shape);
    }
    if (y.channels.size == pitch && y.channels.stride == 1)
      return interpreter.run_last(sources, shape, {y.data, y.dtype, y.origin, 1, y.columns.stride}, false);
    interpreter.run_last(sources, shape, {spare, kDomain<T>, 0, 1, pitch}, false);
    write_tile(spare, pitch, {y});
  }

  const EpiloguePlan& plan_;
  // Each operand has a value for every channel, and for the lanes past the last.
  Index length_;
  typename Interpreter<T>::Memory memory_;
  Scratch<T> operands_;
  PerWorker<T> results_;
};

constexpr double Curve::*kCurveNumbers[] = {&Curve::a, &Curve::b, &Curve::scale, &Curve::shift};

// Reads a program from its result back to the sum, as scale * f(sum, a, b) + shift.
class CurveMatcher {
 public:
  CurveMatcher(Operands inputs, const Program& program, EpiloguePlan& plan)
      : inputs_(inputs), code_(program.code), plan_(plan) {}

  bool match() {
    const Instruction& last = code_.back();
    if (last.op != Op::kMulAdd && last.op != Op::kMul && last.op != Op::kAdd) return match_function(last);
    const bool is_first = take(last.op == Op::kAdd ? kShift : kScale, last.args[1]);
    if (!is_first && !take(last.op == Op::kAdd ? kShift : kScale, last.args[0])) return false;
    if (last.op == Op::kMulAdd && !take(kShift, last.args[2])) return false;
    return match_function(code_[last.args[is_first ? 0 : 1]]);
  }

 private:
  enum Number { kA, kB, kScale, kShift };

  static bool is_sum(const Instruction& instruction) {
    return instruction.op == Op::kOperand && instruction.value == 0;
  }

  bool match_function(const Instruction& function) {
    constexpr std::pair<Op, Curve::Kind> kKinds[] = {{Op::kClamp, Curve::kClamp},
                                                     {Op::kLeaky, Curve::kLeaky},
                                                     {Op::kElu, Curve::kElu},
                                                     {Op::kHardSigmoid, Curve::kHardSigmoid},
                                                     {Op::kHardSwish, Curve::kHardSwish},
                                                     {Op::kSigmoid, Curve::kSigmoid},
                                                     {Op::kSilu, Curve::kSilu},
                                                     {Op::kTanh, Curve::kTanh},
                                                     {Op::kGelu, Curve::kGelu}};
    const auto found = std::ranges::find(kKinds, function.op, &std::pair<Op, Curve::Kind>::first);
    if (found == std::end(kKinds)) return is_sum(function);
    plan_.curve.kind = found->second;
    return is_sum(code_[function.args[0]]) && (function.arity < 2 || take(kA, function.args[1])) &&
           (function.arity < 3 || take(kB, function.args[2]));
  }

  // Whether instruction i gives one value for the whole result, which then becomes that number of the curve.
  bool take(Number number, Index i) {
    const Instruction& instruction = code_[i];
    if (instruction.op == Op::kConstant) {
      plan_.curve.*kCurveNumbers[number] = instruction.value;
      return true;
    }
    if (instruction.op != Op::kOperand || is_sum(instruction)) return false;
    const auto operand = static_cast<Index>(instruction.value);
    if (inputs_[plan_.operands[operand - 1]].elements != 1) return false;
    plan_.curve_operands[number] = operand;
    return true;
  }

  Operands inputs_;
  std::span<const Instruction> code_;
  EpiloguePlan& plan_;
};

}  // namespace

EpiloguePlan EpiloguePlan::read(Planner& planner, const Param& param, DType dtype, Index channels) {
  const auto [program, operands] = EpilogueParams::read(planner, param, dtype, channels);
  if (!planner.ok()) return {};
  EpiloguePlan plan{.operands = operands};
  if (CurveMatcher(planner.inputs, program, plan).match()) return plan;
  return {{}, {}, Schedule::of(planner, program, true), program.domain, channels, operands};
}

Curve EpiloguePlan::curve_for(const Call& call) const {
  Curve result = curve;
  for (std::size_t i = 0; i < curve_operands.size(); ++i) {
    if (curve_operands[i] == 0) continue;
    const Tensor& tensor = call.inputs[operands[curve_operands[i] - 1]];
    with_float_type(tensor.dtype, [&]<typename T>() {
      with_stored<T>(tensor.data, tensor.dtype,
                     [&](const auto* data) { result.*kCurveNumbers[i] = load<Vec<T>>(data)[0]; });
    });
  }
  return result;
}

void with_epilogue(const EpiloguePlan& plan, const Call& call, Host& host,
                   void (*body)(const void*, const Epilogue&), const void* context) {
  if (!plan.has_program()) return body(context, {plan.curve_for(call)});
  with_float_type(plan.domain, [&]<typename T>() {
    const FusedEpilogue<T> program(plan, call, host);
    body(context, {.program = &program});
  });
}

}  // namespace visionops::VISIONOPS_ISA
