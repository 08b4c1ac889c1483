#include "interpreter.h"

namespace visionops::VISIONOPS_ISA {
namespace {

constexpr Streams kNoStreams;

// Whether instructions can work on a matrix where it lies.
template <typename T>
bool is_usable(const Matrix& matrix, const TileShape& shape) {
  if (!matrix.data || matrix.dtype != kDomain<T>) return false;
  if (matrix.step != 0 && matrix.step != 1 && shape.width > 1) return false;
  if (shape.rows == 1 || shape.width >= kLongRow<T>) return true;
  return matrix.row_step == (shape.width > 1 ? matrix.step : 1) * shape.width;
}

// Where the next tile is likely to begin.
std::uintptr_t address_after(const Matrix& matrix, const TileShape& shape) {
  const Index next = matrix.offset + (shape.rows > 1 ? shape.rows * matrix.row_step : shape.width);
  return reinterpret_cast<std::uintptr_t>(matrix.data) + next * size_of(matrix.dtype);
}

}  // namespace

template <typename T>
Interpreter<T>::Interpreter(const Memory& memory, int worker, Fold fold)
    : schedule_(memory.schedule_),
      registers_(memory.registers_),
      fold_(fold),
      tiles_(memory.elements_[worker]),
      values_(memory.values_[worker]),
      filled_(memory.filled_[worker]) {
  for (const auto& [number, value] : schedule_.constants)
    values_[value] = {reinterpret_cast<const T*>(number), 0, 0};
  read_rows_from(own_rows());
}

template <typename T>
void Interpreter<T>::read_rows_from(T* row_values) {
  rows_ = row_values;
  std::fill_n(filled_, schedule_.tile_slots, Filled{});
  for (const Pass& pass : schedule_.passes) {
    for (const Step& step : pass.of_rows) values_[step.result] = {row(rows_, step.slot), 1, 0};
    for (const Step& step : pass.of_elements) {
      if (is_reduction(step.op)) values_[step.result] = {row(rows_, step.slot), 1, 0};
    }
  }
}

template <typename T>
void Interpreter<T>::run_rows(const Pass& pass, Index rows) {
  for (const Step& step : pass.of_rows) run_arithmetic(step, row(rows_, step.slot), {1, rows, rows});
  for (const Step& step : pass.of_elements) {
    if (step.op == Op::kSpread) filled_[step.slot] = {};
  }
}

template <typename T>
void Interpreter<T>::clear_totals(const Pass& pass, Index rows, T* totals) const {
  for (const Step& step : pass.of_elements) {
    if (is_reduction(step.op)) std::fill_n(row(totals, step.slot), rows, identity_of<T>(step.op));
  }
}

template <typename T>
void Interpreter<T>::merge(const Pass& pass, Index rows, const T* more, T* totals) const {
  for (const Step& step : pass.of_elements) {
    if (!is_reduction(step.op)) continue;
    merge_totals(step.op, more + step.slot * registers_.row_length, rows, row(totals, step.slot),
                 row(totals, step.slot + 1));
  }
}

template <typename T>
void Interpreter<T>::run_elements(const Pass& pass, const Matrix* sources, const TileShape& shape, T* totals,
                                  bool is_first) {
  for (const Step& step : pass.of_elements) {
    if (step.op == Op::kOperand) {
      run_load(step, sources[step.args[0]], shape);
    } else if (step.op == Op::kSpread) {
      run_spread(step, shape);
    } else if (is_reduction(step.op)) {
      run_reduction(step, shape, totals, is_first);
    } else {
      run_in_slot(step, shape);
    }
  }
}

template <typename T>
void Interpreter<T>::run_last(const Matrix* sources, const TileShape& shape, const Matrix& y,
                              bool accumulate) {
  const std::span<const Step> steps = schedule_.passes.back().of_elements;
  const bool ends_in_arithmetic =
      !steps.empty() && steps.back().op != Op::kOperand && steps.back().op != Op::kSpread;
  const bool writes_y =
      ends_in_arithmetic && !accumulate && is_usable<T>(y, shape) && (y.step == 1 || shape.width == 1);
  next_.output = address_after(y, shape);
  run_elements({{}, steps.first(steps.size() - writes_y)}, sources, shape, nullptr, false);
  if (writes_y)
    return run_arithmetic(steps.back(), static_cast<T*>(y.data) + y.offset,
                          {shape.rows, shape.width, y.row_step});
  store_value(values_[schedule_.result], shape, y, accumulate);
}

template <typename T>
void Interpreter<T>::store_rows(Index rows, const Matrix& y, bool accumulate) {
  store_value(values_[schedule_.result], {1, rows, rows}, y, accumulate);
}

// An operand is used where it lies if it can be. One that is broadcast over many tiles is copied once for
// all.
template <typename T>
void Interpreter<T>::run_load(const Step& step, const Matrix& source, const TileShape& shape) {
  const Index element_step = shape.width > 1 ? source.step : source.row_step != 0;
  if (step.op == Op::kOperand && source.step == 1 && (shape.rows == 1 || source.row_step != 0))
    next_.input = address_after(source, shape);
  if (is_usable<T>(source, shape)) {
    values_[step.result] = {static_cast<const T*>(source.data) + source.offset, element_step,
                            shape.rows > 1 ? source.row_step : 0};
    return;
  }
  const bool is_uniform = element_step == 0 && (source.row_step == 0 || shape.rows == 1);
  values_[step.result] = {tile(step.slot), !is_uniform, is_uniform ? 0 : shape.pitch};
  Filled& filled = filled_[step.slot];
  if (filled.offset == source.offset && filled.shape == shape) return;
  filled = {source.offset, shape};
  load_matrix(source, is_uniform ? TileShape{1, 1, 1} : shape, tile(step.slot));
}

template <typename T>
void Interpreter<T>::run_spread(const Step& step, const TileShape& shape) {
  T* row_values = const_cast<T*>(values_[step.args[0]].data);
  run_load(step, {row_values, kDomain<T>, 0, fold_ == Fold::kDownColumns, fold_ == Fold::kAlongRows}, shape);
}

template <typename T>
void Interpreter<T>::run_reduction(const Step& step, const TileShape& shape, T* totals, bool is_first) {
  const Index rows = fold_ == Fold::kWholeTile ? 1 : fold_ == Fold::kAlongRows ? shape.rows : shape.width;
  T *const total = row(totals, step.slot), *const lost = row(totals, step.slot + 1);
  reduce_tile(step.op, fold_, dense(values_[step.args[0]], shape), shape, is_first ? total : spare(1));
  if (!is_first) return merge_totals(step.op, spare(1), rows, total, lost);
  for (Index i = 0; i < rows; i += kLanes<T>) store(lost + i, Vec<T>{});
}

template <typename T>
void Interpreter<T>::run_arithmetic(const Step& step, T* result, const TileShape& shape) {
  const auto [a, b, c] = step.args;
  compute(step.op, values_[a], values_[b], values_[c], result, shape,
          is_costly(step.op) ? next_ : kNoStreams);
}

// What is the same for all rows, or for all elements, is computed once.
template <typename T>
void Interpreter<T>::run_in_slot(const Step& step, const TileShape& shape) {
  const Value<T>&a = values_[step.args[0]], &b = values_[step.args[1]], &c = values_[step.args[2]];
  const bool varies_down = shape.rows > 1 && (a.pitch | b.pitch | c.pitch) != 0;
  const bool varies_across = varies_down || (a.step | b.step | c.step) != 0;
  const TileShape own{varies_down ? shape.rows : 1, varies_across ? shape.width : 1, shape.pitch};
  T* result = own == shape ? tile(step.slot) : small_tile(step.slot);
  run_arithmetic(step, result, own);
  values_[step.result] = {result, varies_across, varies_down ? shape.pitch : 0};
}

template <typename T>
Value<T> Interpreter<T>::dense(const Value<T>& value, const TileShape& shape) const {
  if (value.step == 1) return value;
  load_matrix({const_cast<T*>(value.data), kDomain<T>, 0, 0, value.pitch}, shape, spare(0));
  return {spare(0), 1, shape.pitch};
}

template <typename T>
void Interpreter<T>::store_value(const Value<T>& value, const TileShape& shape, const Matrix& y,
                                 bool accumulate) const {
  if (!accumulate) {
    const Value<T> elements = dense(value, shape);
    return store_matrix(elements.data, {shape.rows, shape.width, elements.pitch}, y);
  }
  load_matrix(y, shape, spare(1));
  compute(Op::kAdd, value, {spare(1), 1, shape.pitch}, value, spare(1), shape);
  store_matrix(spare(1), shape, y);
}

template class Interpreter<float>;
template class Interpreter<double>;
template class Interpreter<std::int32_t>;
template class Interpreter<std::int64_t>;

}  // namespace visionops::VISIONOPS_ISA
