// The interpreter behind map and reduce. All threads take the same steps, so no branch on the program
// diverges.
#pragma once

#include "../../interface/primitives/map.h"
#include "arithmetic.cuh"
#include "nests.cuh"

namespace visionops::cuda {

// Four elements of every operand, of which the first `lanes` exist.
struct Site {
  Count row, item, lanes;
  // Whether it is one item of the row, and not the row as a whole.
  bool is_element;
};

template <typename T>
class Interpreter {
 public:
  // The slots follow `reserved_bytes` of shared memory.
  DEVICE Interpreter(const MapArguments& args, int reserved_bytes)
      : args_(args),
        slots_(args.far_slots
                   ? static_cast<Quad<T>*>(args.far_slots) + blockIdx.x * args.slots * kBlockThreads
                   : static_cast<Quad<T>*>(shared_memory()) + reserved_bytes / sizeof(Quad<T>)) {
    slots_ += threadIdx.x;
  }

  DEVICE Site site(Count row, Count item, bool is_element) const {
    if (args_.are_quads_reduced && !is_element) return {row, item, 1, false};
    const Count quad = args_.are_quads_reduced ? args_.reduced.sizes[0].divide(item).remainder
                                               : args_.kept.sizes[0].divide(row).remainder;
    return {row, item, minimum(args_.width - 4 * quad, 4), is_element};
  }

  // Gives the last step's result.
  DEVICE Quad<T> run(const MapSection& section, const Site& site) const {
    Quad<T> accumulator{};
    ROLLED for (Count i = section.first_step; i < section.end_step; ++i) {
      const MapStep<T> step = static_cast<const MapStep<T>*>(args_.steps)[i];
      if (step.op <= Op::kCoordinate) {
        accumulator = load(step.op, step.args[0], site);
      } else {
        accumulator = compute(step.op, argument(step, 0, accumulator), argument(step, 1, accumulator),
                              argument(step, 2, accumulator));
      }
      keep(step.result_slot, accumulator);
    }
    return accumulator;
  }

  DEVICE void keep(int slot, const Quad<T>& values) const {
    DEBUG_ASSERT(slot < static_cast<int>(args_.slots));
    if (slot != kNoSlot) slots_[slot * kBlockThreads] = values;
  }

  DEVICE void store(const Site& site, Quad<T> values) const {
    const MapOperand& y = args_.operands[args_.y];
    const Stride offset = offset_in(y, site);
    const Stride step = y.lane_step;
    const DType dtype = y.dtype;
    if (dtype == DType::kBool) {
      UNROLLED for (int i = 0; i < 4; ++i) values[i] = values[i] != 0;
    }
    with_dtype<T>(dtype, [&]<typename Stored>() {
      Stored* first = static_cast<Stored*>(args_.data[args_.y]) + offset;
      Quad<Stored> stored;
      UNROLLED for (int i = 0; i < 4; ++i) stored[i] = converted<Stored>(values[i]);
      if (is_one_access(first, step, site)) {
        vector_at<4>(first) = stored;
        return;
      }
      UNROLLED for (Count i = 0; i < 4; ++i) {
        if (i < site.lanes) first[steps(i, step)] = stored[i];
      }
    });
  }

 private:
  template <typename Stored>
  DEVICE static bool is_one_access(const Stored* first, Stride step, const Site& site) {
    return step == 1 && site.lanes == 4 &&
           reinterpret_cast<std::uintptr_t>(first) % alignof(Quad<Stored>) == 0;
  }

  DEVICE Stride offset_in(const MapOperand& operand, const Site& site) const {
    Stride offset = 0;
    for_each_coordinate(args_.kept, site.row,
                        [&](Count axis, Stride at) { offset += at * operand.kept[axis]; });
    if (site.is_element) {
      for_each_coordinate(args_.reduced, site.item,
                          [&](Count axis, Stride at) { offset += at * operand.reduced[axis]; });
    }
    return offset;
  }

  // Lanes that do not exist repeat the last one that does.
  DEVICE Quad<T> load(Op op, Count number, const Site& site) const {
    const MapOperand& operand = args_.operands[number];
    const Stride offset = offset_in(operand, site);
    const Stride step = operand.lane_step;
    const auto lane = [&](Count i) { return steps(minimum(i, site.lanes - 1), step); };
    Quad<T> values;
    if (op == Op::kCoordinate) {
      UNROLLED for (int i = 0; i < 4; ++i) values[i] = offset + lane(i);
      return values;
    }
    with_dtype<T>(operand.dtype, [&]<typename Stored>() {
      const Stored* first = static_cast<const Stored*>(args_.data[number]) + offset;
      if (is_one_access(first, step, site)) {
        const Quad<Stored> stored = vector_at<4>(first);
        UNROLLED for (int i = 0; i < 4; ++i) values[i] = converted<T>(stored[i]);
      } else {
        UNROLLED for (int i = 0; i < 4; ++i) values[i] = converted<T>(first[lane(i)]);
      }
    });
    return values;
  }

  DEVICE Quad<T> argument(const MapStep<T>& step, int arg, const Quad<T>& accumulator) const {
    if (step.location(arg) == Location::kAccumulator) return accumulator;
    if (step.location(arg) == Location::kSlot) return slots_[step.args[arg] * kBlockThreads];
    return splat<T, 4>(std::bit_cast<T>(step.args[arg]));
  }

  const MapArguments& args_;
  Quad<T>* slots_;
};

template <typename T>
DEVICE void run(Map<T>, const MapArguments& args) {
  DEBUG_ASSERT(args.section_count == 1 && !args.are_quads_reduced);
  const Interpreter<T> interpreter(args, 0);
  ROLLED for (Count row = thread_in_grid(); row < args.kept.items; row += args.blocks * kBlockThreads) {
    const Site site = interpreter.site(row, 0, false);
    interpreter.store(site, interpreter.run(args.sections[0], site));
  }
}

template <typename T>
DEVICE void accumulate(Op reduction, Quad<T>& total, const Quad<T>& values, Count lanes) {
  UNROLLED for (Count i = 0; i < 4; ++i) {
    const T value = reduction == Op::kSumOfSquares ? times(values[i], values[i]) : values[i];
    if (i < lanes) total[i] = join(reduction, total[i], value);
  }
}

// One block's rows, or its part of them.
template <typename T>
DEVICE void reduce_rows(const MapArguments& args, const Interpreter<T>& interpreter, Count task) {
  const auto [block, part] = args.launched_parts.divide(task);
  const Count row = args.fold.row(block, threadIdx.x);
  const Count member = args.fold.member(threadIdx.x);
  const bool is_active = row < args.kept.items;

  ROLLED for (Count number = 0; number < args.section_count; ++number) {
    const MapSection section = args.sections[number];
    const bool over_elements = number % 2 == 1;
    const bool is_last = number + 1 == args.section_count;
    const bool is_known = over_elements && args.partials && !is_last;
    const bool stores = is_last && args.stores;
    const auto join_totals = [&](T a, T b) { return join(section.reduction, a, b); };

    Count item = over_elements ? part * args.part_items + member : 0;
    Count end = over_elements ? minimum((part + 1) * args.part_items, args.reduced.items) : 1;
    if (!is_active || is_known) end = 0;
    Quad<T> total = splat<T, 4>(identity_of<T>(section.reduction));
    ROLLED for (; item < end; item += args.fold.size()) {
      const Site site = interpreter.site(row, item, over_elements);
      const Quad<T> values = interpreter.run(section, site);
      if (!stores) {
        accumulate(section.reduction, total, values, site.lanes);
      } else if (over_elements || member == 0) {
        interpreter.store(site, values);
      }
    }
    if (stores || !over_elements) continue;

    const auto partial = [&](Count of_part) -> Quad<T>& {
      return static_cast<Quad<T>*>(
          args.partials)[(std::size_t{number / 2} * args.parts + of_part) * args.kept.items + row];
    };
    if (args.are_quads_reduced)
      total[0] = join_totals(join_totals(total[0], total[1]), join_totals(total[2], total[3]));
    ROLLED for (Count other = member; is_active && is_known && other < args.parts;
                other += args.fold.size()) {
      const Quad<T> values = partial(other);
      UNROLLED for (int i = 0; i < 4; ++i) total[i] = join_totals(total[i], values[i]);
    }
    if (args.are_quads_reduced) {
      Vector<T, 1> scalar{total[0]};
      reduce_within_fold(args.fold, scalar, join_totals);
      total = splat<T, 4>(scalar[0]);
    } else {
      reduce_within_fold(args.fold, total, join_totals);
    }
    interpreter.keep(section.result_slot, total);
    if (is_last && is_active && member == 0) partial(part) = total;
  }
}

template <typename T>
DEVICE void run(Reduce<T>, const MapArguments& args) {
  DEBUG_ASSERT(Index{args.parts} * args.part_items >= args.reduced.items);
  DEBUG_ASSERT(args.stores || (args.partials && args.section_count % 2 == 0));
  const Interpreter<T> interpreter(args, args.fold.size() > 1 ? kFoldBytes<T> : 0);
  ROLLED for (Count task = blockIdx.x; task < args.tasks; task += args.blocks)
      reduce_rows(args, interpreter, task);
}

}  // namespace visionops::cuda
