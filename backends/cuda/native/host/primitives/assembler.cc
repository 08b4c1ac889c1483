// Each reduction has a pass over its row, which computes again whatever it needs of the elements. Values that
// are the same for a whole row are computed once, between the passes.
#include "assembler.h"

#include <vector>

#include "addon/native/primitives/domains.h"

namespace visionops::cuda {
namespace {

constexpr int kNowhere = -1;

class Assembler {
 public:
  Assembler(const Program& program, std::span<const std::int16_t> sources, bool accumulates)
      : code_(program.code.begin(), program.code.end()) {
    for (Instruction& instruction : code_) {
      if (instruction.op <= Op::kCoordinate)
        instruction.value = std::ranges::find(sources, instruction.value) - sources.begin();
    }
    if (accumulates) {
      const auto result = static_cast<std::int16_t>(code_.size() - 1);
      code_.push_back({Op::kOperand, 0, {}, static_cast<double>(sources.size())});
      code_.push_back({Op::kAdd, 2, {result, static_cast<std::int16_t>(result + 1)}, 0});
    }
    for (const Instruction& instruction : code_) {
      const auto is_per_row = [&](int arg) { return is_per_row_[arg]; };
      is_per_row_.push_back(
          !program.has_reductions || is_reduction(instruction.op) ||
          (instruction.op > Op::kCoordinate && std::ranges::all_of(args_of(instruction), is_per_row)));
    }
    line_of_.assign(code_.size(), kNowhere);

    const int result = std::ssize(code_) - 1;
    const std::vector<bool> is_used = behind(result, true);
    for (int id = 0; id <= result; ++id) {
      if (is_used[id] && is_reduction(code_[id].op)) add_reduction(id);
    }
    add_pass(result, !is_per_row_[result]);
    assign_slots();
  }

  template <typename T>
  MapCode finish(Planner& planner) const {
    const std::span steps = planner.array<MapStep<T>>(std::ssize(lines_));
    const std::span sections = planner.array<MapSection>(std::ssize(sections_));
    if (!planner.ok()) return {};
    Count count = 0;
    for (std::size_t number = 0; number < sections.size(); ++number) {
      MapSection& section = sections[number];
      section = {count, count, Op::kSum, kNoSlot};
      for (int i = number > 0 ? sections_[number - 1] : 0; i < sections_[number]; ++i) {
        const Line& line = lines_[i];
        if (is_reduction(line.instruction.op)) {
          section.reduction = line.instruction.op;
          section.result_slot = line.slot;
        } else {
          steps[count++] = step_at<T>(i);
        }
      }
      section.end_step = count;
    }
    return {kDomain<T>, std::as_bytes(steps.first(count)), sections, static_cast<Count>(slots_)};
  }

 private:
  // An instruction in its place. The same one may have a line in several passes.
  struct Line {
    Instruction instruction;
    int section;
    // The lines that its arguments come from. Constants have none.
    int from[3] = {kNowhere, kNowhere, kNowhere};
    // The last line that needs it in a slot.
    int last_use = kNowhere;
    std::int16_t slot = kNoSlot;
  };

  static std::span<const std::int16_t> args_of(const Instruction& instruction) {
    return {instruction.args, static_cast<std::size_t>(instruction.arity)};
  }

  // The instructions that `root` is made of.
  std::vector<bool> behind(int root, bool enters_reductions) const {
    std::vector<bool> is_needed(code_.size());
    is_needed[root] = true;
    for (int id = root; id >= 0; --id) {
      if (!is_needed[id] || (is_reduction(code_[id].op) && !enters_reductions)) continue;
      for (const int arg : args_of(code_[id])) is_needed[arg] = true;
    }
    return is_needed;
  }

  int add_line(const Instruction& instruction) {
    Line line{instruction, static_cast<int>(sections_.size())};
    for (int i = 0; i < instruction.arity; ++i) line.from[i] = line_of_[instruction.args[i]];
    lines_.push_back(line);
    return std::ssize(lines_) - 1;
  }

  // A section for the row, and perhaps one for its elements, which leave `root` in the accumulator.
  void add_pass(int root, bool over_elements) {
    const std::vector<bool> is_needed = behind(root, false);
    const auto add_lines = [&](bool of_row) {
      for (int id = 0; id <= root; ++id) {
        const bool is_known = code_[id].op == Op::kConstant || (of_row && line_of_[id] != kNowhere);
        if (is_needed[id] && is_per_row_[id] == of_row && !is_known) line_of_[id] = add_line(code_[id]);
      }
    };
    add_lines(true);
    if (over_elements) {
      sections_.push_back(std::ssize(lines_));
      add_lines(false);
    }
    if (!is_in_accumulator(line_of_[root], std::ssize(lines_), std::ssize(sections_)))
      add_line({Op::kSpread, 1, {static_cast<std::int16_t>(root)}, 0});
    sections_.push_back(std::ssize(lines_));
  }

  // Its line is the last of its section, and is no step.
  void add_reduction(int id) {
    add_pass(code_[id].args[0], true);
    lines_.push_back({{code_[id].op, 0, {}, 0}, static_cast<int>(sections_.size()) - 1});
    line_of_[id] = sections_.back()++;
  }

  bool is_in_accumulator(int from, int line, int section) const {
    return from != kNowhere && from + 1 == line && lines_[from].section == section;
  }

  // A linear scan. A value that a loop over elements reads is needed until that ends.
  void assign_slots() {
    for (int i = 0; i < std::ssize(lines_); ++i) {
      const int section = lines_[i].section;
      for (const int from : lines_[i].from) {
        if (from == kNowhere || is_in_accumulator(from, i, section)) continue;
        const bool is_repeated = section % 2 == 1 && lines_[from].section != section;
        lines_[from].last_use = std::max(lines_[from].last_use, is_repeated ? sections_[section] : i);
      }
    }
    std::vector<int> busy_until;
    for (int i = 0; i < std::ssize(lines_); ++i) {
      if (lines_[i].last_use == kNowhere) continue;
      auto slot = std::ranges::find_if(busy_until, [&](int end) { return end <= i; });
      if (slot == busy_until.end()) slot = busy_until.insert(slot, 0);
      *slot = lines_[i].last_use;
      lines_[i].slot = slot - busy_until.begin();
    }
    slots_ = std::ssize(busy_until);
  }

  template <typename T>
  MapStep<T> step_at(int i) const {
    const Line& line = lines_[i];
    const Instruction& instruction = line.instruction;
    MapStep<T> step{instruction.op, 0, line.slot, {static_cast<BitsOf<T>>(instruction.value)}};
    for (int arg = 0; arg < instruction.arity; ++arg) {
      const int from = line.from[arg];
      if (is_in_accumulator(from, i, line.section)) continue;
      step.locations |= static_cast<int>(from == kNowhere ? Location::kConstant : Location::kSlot) << 2 * arg;
      step.args[arg] = from == kNowhere ? bits_of<T>(code_[instruction.args[arg]].value) : lines_[from].slot;
    }
    return step;
  }

  // A program's own constants wrap. The peepholes' infinities are the integers' bounds.
  template <typename T>
  static BitsOf<T> bits_of(double constant) {
    if (std::is_integral_v<T> && std::isfinite(constant)) return static_cast<Index>(constant);
    return std::bit_cast<BitsOf<T>>(converted<T>(constant));
  }

  std::vector<Instruction> code_;
  std::vector<bool> is_per_row_;
  // Each instruction's latest line.
  std::vector<int> line_of_;
  std::vector<Line> lines_;
  // One past each one's last line.
  std::vector<int> sections_;
  int slots_ = 0;
};

}  // namespace

MapCode MapCode::assemble(Planner& planner, const Program& program, std::span<const std::int16_t> sources,
                          bool accumulates) {
  const Assembler assembler(program, sources, accumulates);
  MapCode code{};
  with_domain(program.domain, [&]<typename T>() { code = assembler.finish<T>(planner); });
  return code;
}

}  // namespace visionops::cuda
