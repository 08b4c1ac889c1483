// Sorts a program's instructions into passes, and gives each value its memory.
#include <limits>

#include "schedule.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A gradient through two normalisations takes about ten.
constexpr Index kMaxPasses = 32;

Constant constant_of(DType domain, double number, Index value) {
  Constant constant{{}, value};
  with_domain(domain, [&]<typename T>() {
    using Limits = std::numeric_limits<T>;
    T converted = number < 0 ? Limits::lowest() : Limits::max();
    if constexpr (!Limits::is_integer) {
      converted = static_cast<T>(number);
    } else if (std::isfinite(number)) {
      converted = static_cast<T>(static_cast<Index>(number));
    }
    std::memcpy(constant.number, &converted, sizeof converted);
  });
  return constant;
}

// Value i is instruction i's. Those from the program's length on are the row values again, spread over a
// tile.
class Scheduler {
 public:
  Scheduler(Planner& planner, const Program& program)
      : planner_(planner), program_(program), code_(program.code), length_(std::ssize(code_)) {
    facts_[length_ - 1].is_needed = true;
    for (Index i = length_ - 1; i >= 0; --i) {
      for (const Index arg : args_of(i)) {
        facts_[arg].is_needed |= facts_[i].is_needed;
      }
    }
    for (Index i = 0; i < length_; ++i) {
      Facts& facts = facts_[i];
      facts.is_per_row = code_[i].op > Op::kCoordinate;
      for (const Index arg : args_of(i)) {
        facts.pass = std::max(facts.pass, facts_[arg].pass);
        facts.is_per_row &= facts_[arg].is_per_row;
      }
      facts.pass += is_reduction(code_[i].op);
      facts.is_per_row |= is_reduction(code_[i].op);
    }
  }

  Schedule schedule(bool resident) {
    const Index last_pass = facts_[length_ - 1].pass;
    if (last_pass >= kMaxPasses) planner_.decline("the program's reductions are nested too deeply");
    const std::span<Pass> passes = planner_.array<Pass>(last_pass + 1);
    steps_ = planner_.array<Step>(2 * length_ * (last_pass + 1));
    result_.constants = constants();
    if (!planner_.ok()) return {};

    for (Index pass = 0; pass <= last_pass; ++pass) {
      Index first = count_;
      for (Index i = 0; i < length_; ++i) {
        if (is_row_step(i, pass) && code_[i].op != Op::kConstant && !is_reduction(code_[i].op))
          add_row_step(i);
      }
      passes[pass].of_rows = steps_.subspan(first, count_ - first);

      first = count_;
      if (!resident) is_computed_.fill(false);
      for (Index i = 0; i < length_; ++i) {
        if (is_row_step(i, pass + 1) && is_reduction(code_[i].op)) add_reduction(i);
      }
      if (pass == last_pass) result_.result = program_.is_per_row ? length_ - 1 : elements_of(length_ - 1);
      passes[pass].of_elements = steps_.subspan(first, count_ - first);
    }
    allocate_tiles();
    result_.passes = passes;
    result_.values = 2 * length_;
    result_.is_per_row = program_.is_per_row;
    return result_;
  }

 private:
  static constexpr Index kMaxValues = 2 * (kKnownNumbers + kMaxInstructions);

  struct Facts {
    bool is_needed = false, is_per_row = false;
    // The first in which it can be computed.
    int pass = 0;
  };

  std::span<const std::int16_t> args_of(Index i) const {
    return {code_[i].args, static_cast<std::size_t>(code_[i].arity)};
  }
  bool is_row_step(Index i, Index pass) const {
    return facts_[i].is_needed && facts_[i].is_per_row && facts_[i].pass == pass;
  }

  std::span<const Constant> constants() const {
    const auto is_constant = [&](Index i) { return facts_[i].is_needed && code_[i].op == Op::kConstant; };
    Index count = 0;
    for (Index i = 0; i < length_; ++i) count += is_constant(i);
    const std::span<Constant> all = planner_.array<Constant>(count);
    for (Index i = 0, next = 0; next < std::ssize(all); ++i) {
      if (is_constant(i)) all[next++] = constant_of(program_.domain, code_[i].value, i);
    }
    return all;
  }

  // Every step has three arguments, so that one loop serves all. Those that it lacks repeat the first.
  Step& add_step(Op op, Index result, std::span<const std::int16_t> args) {
    Step& step = steps_[count_++];
    step = {op, static_cast<std::int16_t>(result), {}, -1};
    for (std::size_t i = 0; i < 3; ++i) step.args[i] = args[i < args.size() ? i : 0];
    return step;
  }

  void add_row_step(Index i) { add_step(code_[i].op, i, args_of(i)).slot = result_.row_slots++; }

  void add_reduction(Index i) {
    const std::int16_t elements = elements_of(code_[i].args[0]);
    add_step(code_[i].op, i, {&elements, 1}).slot = result_.row_slots;
    result_.row_slots += 2;
  }

  // The value that holds instruction i's for each element, after the steps that compute it.
  std::int16_t elements_of(std::int16_t i) {
    const Instruction& instruction = code_[i];
    if (instruction.op == Op::kConstant) return i;
    const std::int16_t value = facts_[i].is_per_row ? length_ + i : i;
    if (std::exchange(is_computed_[value], true)) return value;
    if (facts_[i].is_per_row) {
      add_step(Op::kSpread, value, {&i, 1});
    } else if (instruction.arity == 0) {
      const auto source = static_cast<std::int16_t>(instruction.value);
      add_step(Op::kOperand, value, {&source, 1});
    } else {
      std::int16_t args[3];
      for (int k = 0; k < instruction.arity; ++k) args[k] = elements_of(instruction.args[k]);
      add_step(instruction.op, value, {args, static_cast<std::size_t>(instruction.arity)});
    }
    return value;
  }

  // A load or a spread keeps its tile, which the next one may find filled. The others share theirs, by
  // lifetime.
  void allocate_tiles() {
    constexpr std::int16_t kNone = -1;
    std::array<std::int16_t, kMaxValues> slot_of, free_slots;
    std::array<bool, kMaxValues> is_own{};
    slot_of.fill(kNone);
    for (Step& step : steps_.first(count_)) {
      if (step.op != Op::kOperand && step.op != Op::kSpread) continue;
      if (!std::exchange(is_own[step.result], true)) slot_of[step.result] = result_.tile_slots++;
      step.slot = slot_of[step.result];
    }

    // Backwards, a value takes a slot at its last use and gives it up where it is computed.
    Index free_count = 0;
    const auto use = [&](Index value) {
      const bool is_tile = value >= length_ || !facts_[value].is_per_row;
      if (is_tile && slot_of[value] == kNone)
        slot_of[value] = free_count > 0 ? free_slots[--free_count] : result_.tile_slots++;
    };
    use(result_.result);
    for (Index i = count_ - 1; i >= 0; --i) {
      Step& step = steps_[i];
      if (is_own[step.result]) continue;
      if (step.slot == kNone) {
        step.slot = std::exchange(slot_of[step.result], kNone);
        free_slots[free_count++] = step.slot;
      }
      for (const Index arg : step.args) use(arg);
    }
  }

  Planner& planner_;
  const Program& program_;
  std::span<const Instruction> code_;
  Index length_;
  std::array<Facts, kMaxValues / 2> facts_;
  std::array<bool, kMaxValues> is_computed_ = {};
  std::span<Step> steps_;
  Index count_ = 0;
  Schedule result_;
};

}  // namespace

Schedule Schedule::of(Planner& planner, const Program& program, bool resident) {
  return planner.ok() ? Scheduler(planner, program).schedule(resident) : Schedule{};
}

}  // namespace visionops::VISIONOPS_ISA
