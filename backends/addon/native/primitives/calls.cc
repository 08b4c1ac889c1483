#include "calls.h"

namespace visionops {
namespace {

// Of the primitives only the map adds to its result.
const Tensor& require_result(Planner& planner, std::string_view name = "y") {
  const Tensor& tensor = require_tensor(planner, planner.outputs, name);
  planner.require(!tensor.accumulate, name, "cannot be added to");
  return tensor;
}

// The size along `free_axis` may be any.
bool has_shape(std::span<const Index> shape, std::span<const Index> expected, Index free_axis = -1) {
  if (shape.size() != expected.size()) return false;
  for (Index axis = 0; axis < std::ssize(shape); ++axis) {
    if (axis != free_axis && shape[axis] != expected[axis]) return false;
  }
  return true;
}

Index read_axis(Planner& planner, const Tensor& of) {
  return planner.params["axis"].integer(0, of.rank() - 1);
}

WindowTaps read_taps(Planner& planner, const Param& param, Index pixels, Index windows, bool weighted,
                     DType dtype) {
  WindowTaps taps{param["step"].integer(1),
                  0,
                  param["first"].integers<std::int32_t>(),
                  param["count"].integers<std::int32_t>(),
                  {},
                  nullptr};
  param.require(std::ssize(taps.first) == windows && std::ssize(taps.count) == windows,
                "has the wrong length");
  const std::span<Index> first_weight = planner.array<Index>(windows);
  Index total = 0;
  bool is_inside = true;
  for (Index i = 0; i < std::ssize(first_weight); ++i) {
    is_inside &=
        taps.count[i] == 0 ? taps.first[i] == 0 : taps.first[i] + (taps.count[i] - 1) * taps.step < pixels;
    taps.most_taps = std::max<Index>(taps.most_taps, taps.count[i]);
    first_weight[i] = total;
    total += weighted ? taps.count[i] : 0;
  }
  const Param weights = param["weights"];
  param.require(is_inside, "has a tap outside x");
  param.require(weights.count() == total, "has the wrong number of weights");
  taps.first_weight = first_weight;
  if (dtype == DType::kFloat64) {
    taps.weights = weights.numbers<double>().data();
  } else {
    taps.weights = weights.numbers<float>().data();
  }
  // A step that is never taken is dropped, so that no product with it can overflow.
  if (taps.most_taps < 2) taps.step = 1;
  return taps;
}

}  // namespace

const Tensor& require_tensor(Planner& planner, const Operands& operands, std::string_view name) {
  const Tensor& tensor = operands[name];
  planner.require(tensor.is_present(), name, "is missing");
  return tensor;
}

void require_dtype(Planner& planner, const Tensor& tensor, bool is_right) {
  planner.require(is_right, tensor.name, "has the wrong dtype");
}

void require_shape(Planner& planner, const Tensor& tensor, std::span<const Index> expected, Index free_axis) {
  planner.require(has_shape(tensor.shape, expected, free_axis), tensor.name, "has the wrong shape");
}

CopyParams CopyParams::read(Planner& planner) {
  const Tensor& y = require_result(planner);
  const std::span<Piece> pieces = planner.array<Piece>(planner.inputs.size());
  Index covered = 0;
  for (Index i = 0; i < std::ssize(pieces); ++i) {
    const Param param = planner.params["pieces"][i];
    const Tensor& input = planner.inputs[i];
    pieces[i] = {param["start"].integers(), param["step"].integers(1)};
    const auto [start, step] = pieces[i];
    require_dtype(planner, input, input.dtype == y.dtype);
    if (!param.require(
            input.rank() == y.rank() && std::ssize(start) == y.rank() && std::ssize(step) == y.rank(),
            "has the wrong rank"))
      return {};
    for (Index axis = 0; axis < y.rank() && input; ++axis)
      param.require(start[axis] + (input.shape[axis] - 1) * step[axis] < y.shape[axis], "lies outside y");
    if (!planner.ok()) return {};
    covered += input.elements;
  }
  return {pieces, covered != y.elements, planner.params["fill"].number()};
}

GatherParams GatherParams::read(Planner& planner) {
  const Tensor &x = require_tensor(planner, planner.inputs, "x"),
               &index = require_tensor(planner, planner.inputs, "index");
  const Tensor &weights = planner.inputs["weights"], &y = require_result(planner);
  const Index axis = read_axis(planner, y);
  require_dtype(planner, x, x.dtype == y.dtype);
  require_dtype(planner, index, is_index(index.dtype));
  require_shape(planner, x, y.shape, axis);
  if (!planner.require(index.rank() > 0 && has_shape(index.shape.subspan(1), y.shape),
                       "index has the wrong shape"))
    return {};
  if (weights.is_present()) {
    require_dtype(planner, weights, is_float(y.dtype) && weights.dtype == domain_of(y.dtype));
    require_shape(planner, weights, index.shape);
  }
  planner.require(weights.is_present() || index.shape[0] == 1, "several taps need weights");
  return {axis};
}

ScatterParams ScatterParams::read(Planner& planner) {
  const Tensor &x = require_tensor(planner, planner.inputs, "x"),
               &index = require_tensor(planner, planner.inputs, "index");
  const Tensor &updates = require_tensor(planner, planner.inputs, "updates"), &y = require_result(planner);
  const Index axis = read_axis(planner, y);
  const auto combine = planner.params["combine"].word<Combine>({"replace", "add", "mul", "min", "max"});
  require_dtype(planner, y, combine == Combine::kReplace || is_domain(y.dtype));
  require_dtype(planner, x, x.dtype == y.dtype);
  require_dtype(planner, updates, updates.dtype == y.dtype);
  require_dtype(planner, index, is_index(index.dtype));
  require_shape(planner, x, y.shape);
  require_shape(planner, index, updates.shape);
  planner.require(updates.rank() == y.rank(), "updates has the wrong rank");
  for (Index i = 0; i < y.rank() && planner.ok(); ++i)
    planner.require(i == axis || updates.shape[i] <= y.shape[i], "updates is larger than y");
  return {axis, combine};
}

ScanParams ScanParams::read(Planner& planner) {
  const Tensor &x = require_tensor(planner, planner.inputs, "x"), &y = require_result(planner);
  const Index axis = read_axis(planner, y);
  require_dtype(planner, x, x.dtype == y.dtype && is_domain(y.dtype));
  require_shape(planner, x, y.shape);
  return {axis};
}

TopkParams TopkParams::read(Planner& planner) {
  const Tensor &x = require_tensor(planner, planner.inputs, "x"), &y = require_result(planner);
  const Index axis = read_axis(planner, y);
  const bool largest = planner.params["largest"].flag();
  require_dtype(planner, x, is_domain(x.dtype));
  require_dtype(planner, y, y.dtype == DType::kInt64);
  require_shape(planner, x, y.shape, axis);
  if (planner.ok() && y) planner.require(y.shape[axis] <= x.shape[axis], "k is larger than the axis");
  return {axis, largest};
}

NmsParams NmsParams::read(Planner& planner) {
  const Tensor &boxes = require_tensor(planner, planner.inputs, "boxes"),
               &scores = require_tensor(planner, planner.inputs, "scores");
  const Tensor& classes = planner.inputs["classes"];
  const Tensor &indices = require_result(planner, "indices"), &count = require_result(planner, "count");
  const Index axis = count.rank();
  require_dtype(planner, boxes, is_float(boxes.dtype) && is_domain(boxes.dtype));
  require_dtype(planner, scores, scores.dtype == boxes.dtype);
  for (const Tensor* result : {&indices, &count})
    require_dtype(planner, *result, result->dtype == DType::kInt64);
  if (!planner.require(scores.rank() == axis + 1 && boxes.rank() == axis + 2, "the ranks do not agree"))
    return {};
  require_shape(planner, count, scores.shape.first(axis));
  require_shape(planner, indices, scores.shape, axis);
  planner.require(has_shape(boxes.shape.first(axis + 1), scores.shape) && boxes.shape.back() == 4,
                  "boxes has the wrong shape");
  if (classes.is_present()) {
    require_dtype(planner, classes, classes.dtype == DType::kInt64);
    require_shape(planner, classes, scores.shape);
  }
  return {planner.params["iouThreshold"].number(), planner.params["scoreThreshold"].number()};
}

EpilogueParams EpilogueParams::read(Planner& planner, const Param& param, DType dtype, Index channels) {
  const Index count = param["operands"].count();
  const Program program = Program::read(planner, param["program"], count + 1, 0);
  param.require(is_float(dtype) && program.domain == domain_of(dtype), "has the wrong domain");
  param.require(!program.has_reductions, "has a reduction");
  const std::span<Index> operands = planner.array<Index>(count);
  for (Index i = 0; i < std::ssize(operands); ++i) {
    const Tensor& tensor = require_tensor(planner, planner.inputs, param["operands"][i].text());
    require_dtype(planner, tensor, is_float(tensor.dtype));
    const bool has_size = tensor.elements == 1 || tensor.elements == channels;
    planner.require(has_size && tensor.is_dense(), tensor.name, "is not one value, or one for each channel");
    operands[i] = tensor.position;
  }
  return {program, operands};
}

void check_gemm(Planner& planner) {
  const Tensor &a = require_tensor(planner, planner.inputs, "a"),
               &b = require_tensor(planner, planner.inputs, "b");
  const Tensor &bias = planner.inputs["bias"], &y = require_result(planner);
  const Index rows = y.rank() - 2, columns = rows + 1;
  require_dtype(planner, y, size_of(y.dtype) > 1);
  for (const Tensor* factor : {&a, &b}) require_dtype(planner, *factor, factor->dtype == y.dtype);
  planner.require(rows >= 0, "y is no matrix");
  require_shape(planner, a, y.shape, columns);
  require_shape(planner, b, y.shape, rows);
  if (bias.is_present()) {
    require_dtype(planner, bias, bias.dtype == y.dtype);
    require_shape(planner, bias, y.shape);
  }
  if (const Tensor& residual = planner.inputs["residual"]; residual.is_present()) {
    require_dtype(planner, residual, residual.dtype == y.dtype);
    require_shape(planner, residual, y.shape);
    if (!std::ranges::equal(residual.strides, y.strides))
      planner.decline("the residual does not lie as y does");
    if (planner.ok() && bias && bias.strides[rows] != 0) planner.decline("the bias is a residual too");
  }
  if (planner.ok()) planner.require(a.shape[columns] == b.shape[rows], "a and b differ in K");
}

WindowParams WindowParams::read(Planner& planner) {
  const Tensor &x = require_tensor(planner, planner.inputs, "x"), &y = require_result(planner);
  const auto combine = planner.params["combine"].word<Combine>({"sum", "max", "argmax"});
  const Index axis = planner.params["axis"].integer(1, 2);
  const DType values = x.dtype == DType::kUint8 && combine == kSum ? DType::kFloat32 : x.dtype;
  require_dtype(planner, x, is_float(values));
  require_dtype(planner, y, y.dtype == (combine == kArgmax ? DType::kInt32 : values));
  if (!planner.require(x.rank() == 4 && y.rank() == 4, "x and y need four axes") || !planner.ok() || !y)
    return {};

  const Index channels = axis == 1 ? 3 : 1;
  planner.require(x.shape[0] == y.shape[0] && x.shape[channels] == y.shape[channels],
                  "x and y differ in batch or channels");
  if (x.shape[axis] * x.shape[axis + 1] > kMaxSize) planner.too_large("x has more than 2147483647 pixels");
  const auto taps = [&](std::string_view name, Index along) {
    return read_taps(planner, planner.params[name], x.shape[along], y.shape[along], combine == kSum, x.dtype);
  };
  return {combine, axis, taps("rows", axis), taps("columns", axis + 1)};
}

}  // namespace visionops
