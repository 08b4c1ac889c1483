// Runs a scheduled program on one tile after another. An instruction is a pass over a tile in L1, so that
// decoding it costs next to nothing, and any chain of operators reads and writes memory once.
#pragma once

#include "../common/work.h"
#include "instructions.h"

namespace visionops::VISIONOPS_ISA {

// Rows at least this long are worked on where they lie, one by one. Shorter ones are packed end to end first.
template <typename T>
constexpr Index kLongRow = 2 * kLanes<T>;

template <typename T>
constexpr TileShape tile_shape(Index rows, Index width) {
  return {rows, width, width < kLongRow<T> ? width : round_up(width, kLanes<T>)};
}

// The memory that a program needs for tiles up to a size, with up to `rows` rows of a reduce in each.
template <typename T>
struct Registers {
  Registers(const Schedule& schedule, TileShape largest, Index rows)
      : tile_length(length_for(largest.length())),
        row_length(length_for(rows)),
        tiles((2 * schedule.tile_slots + kSpareTiles) * tile_length),
        row_values((schedule.row_slots + 1) * row_length) {}

  static constexpr Index kSpareTiles = 2;
  // In elements.
  Index tile_length, row_length, tiles, row_values;

 private:
  // Room for a vector past the end, and an odd number of cache lines, so that tiles fall into different sets.
  static Index length_for(Index count) {
    constexpr Index kLine = kCacheLine / sizeof(T);
    return ((ceil_div(count, kLine) + 1) | 1) * kLine;
  }
};

template <typename T>
class Interpreter {
 public:
  // What a load or a spread has left in its tile.
  struct Filled {
    Index offset;
    TileShape shape;
  };

  // Scratch for each worker's interpreter.
  class Memory {
   public:
    Memory(Host& host, const Schedule& schedule, const Registers<T>& registers, Index tasks = kManyTasks)
        : schedule_(schedule),
          registers_(registers),
          elements_(host, registers.tiles + registers.row_values, tasks),
          values_(host, schedule.values, tasks),
          filled_(host, schedule.tile_slots, tasks) {}

   private:
    friend class Interpreter;
    const Schedule& schedule_;
    Registers<T> registers_;
    PerWorker<T> elements_;
    PerWorker<Value<T>> values_;
    PerWorker<Filled> filled_;
  };

  Interpreter(const Memory& memory, int worker, Fold fold = Fold::kWholeTile);

  // From now on, row values are read from these, which are laid out like the interpreter's own.
  void read_rows_from(T* row_values);
  T* own_rows() const { return tiles_ + registers_.tiles; }

  // These work on `rows` rows of a reduce.
  void run_rows(const Pass& pass, Index rows);
  void clear_totals(const Pass& pass, Index rows, T* totals) const;
  void merge(const Pass& pass, Index rows, const T* more, T* totals) const;

  // Reduces into `totals`, which a first tile overwrites. The last pass stores the result into `y`, unless
  // that is a row value.
  void run_elements(const Pass& pass, const Matrix* sources, const TileShape& shape, T* totals,
                    bool is_first);
  void run_last(const Matrix* sources, const TileShape& shape, const Matrix& y, bool accumulate);
  void store_rows(Index rows, const Matrix& y, bool accumulate);

 private:
  T* tile(Index slot) const { return tiles_ + slot * registers_.tile_length; }
  // For a value with one row or one number, which a whole tile in the same slot would overwrite too early.
  T* small_tile(Index slot) const { return tile(schedule_.tile_slots + slot); }
  T* spare(Index number) const { return tile(2 * schedule_.tile_slots + number); }
  T* row(T* row_values, Index slot) const { return row_values + slot * registers_.row_length; }

  void run_load(const Step& step, const Matrix& source, const TileShape& shape);
  void run_spread(const Step& step, const TileShape& shape);
  void run_reduction(const Step& step, const TileShape& shape, T* totals, bool is_first);
  void run_arithmetic(const Step& step, T* result, const TileShape& shape);
  void run_in_slot(const Step& step, const TileShape& shape);
  Value<T> dense(const Value<T>& value, const TileShape& shape) const;
  void store_value(const Value<T>& value, const TileShape& shape, const Matrix& y, bool accumulate) const;

  const Schedule& schedule_;
  const Registers<T>& registers_;
  Fold fold_;
  T *tiles_, *rows_;
  Value<T>* values_;
  Filled* filled_;
  Streams next_;
};

}  // namespace visionops::VISIONOPS_ISA
