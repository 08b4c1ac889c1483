#include "epilogue.h"

#include <numeric>

namespace visionops::cuda {
namespace {

// The program as one function of the sum and of constants, if `activate` has that.
std::optional<Activation> activation_of(const Program& program) {
  const auto is_sum = [](const Instruction& instruction) {
    return instruction.op == Op::kOperand && instruction.value == 0;
  };
  const Instruction& last = program.code.back();
  if (is_sum(last)) return Activation{};
  if (last.arity == 0 || !is_sum(program.code[last.args[0]])) return {};
  double numbers[2] = {};
  for (int i = 1; i < last.arity; ++i) {
    if (program.code[last.args[i]].op != Op::kConstant) return {};
    numbers[i - 1] = program.code[last.args[i]].value;
  }
  const auto [a, b] = numbers;
  if (last.op == Op::kClamp) return Activation{Activation::kClamp, a, b};
  if (last.op == Op::kLeaky && std::isfinite(a))
    return Activation{.kind = Activation::kLeakyRelu, .slope = a};
  if (last.op == Op::kSigmoid) return Activation{Activation::kSigmoid};
  if (last.op == Op::kSilu) return Activation{Activation::kSilu};
  if (program.domain != DType::kFloat32) return {};
  if (last.op == Op::kHardSwish && static_cast<float>(a) == 1.f / 6 && b == 0.5)
    return Activation{Activation::kHardSwish};
  if (last.op == Op::kGelu) return Activation{Activation::kGelu};
  return {};
}

}  // namespace

Epilogue Epilogue::read(Planner& planner, DType dtype, std::span<const Index> shape,
                        std::span<const Index> strides, Index channel_axis) {
  const auto [program, operands] =
      EpilogueParams::read(planner, planner.params["epilogue"], dtype, shape[channel_axis]);
  if (!planner.ok()) return {};
  if (const auto activation = activation_of(program)) return {*activation};

  const int y = std::ssize(operands) + 1;
  const std::span sources = planner.array<std::int16_t>(y);
  std::iota(sources.begin(), sources.end(), 0);
  std::vector<DType> dtypes{program.domain};
  for (const Index position : operands) dtypes.push_back(planner.inputs[position].dtype);
  dtypes.push_back(dtype);

  const Strides dense = dense_strides(shape);
  MapAxes axes(y + 1);
  for (Index i = std::ssize(shape) - 1; i >= 0; --i) {
    MapAxes::Axis axis{shape[i], {dense[i]}};
    for (int k = 1; k < y; ++k)
      axis.strides[k] = i == channel_axis && planner.inputs[operands[k - 1]].elements > 1;
    axis.strides[y] = strides[i];
    axes.add(axis);
  }
  axes.coalesce(0);
  return {{}, MapPlan::make(planner, {program, sources, 0, false}, axes, MapAxes(), dtypes, false), operands};
}

Tensor Epilogue::sums_for(Job& job, const Tensor& y, bool is_unfit) const {
  Tensor sums = y;
  if (map) sums.dtype = map->code.domain;
  if (is_unfit || sums.dtype != y.dtype) sums.data = job.scratch(sums.bytes());
  return sums;
}

void Epilogue::finish(Job& job, const Call& call, const Tensor& sums) const {
  if (!map) return;
  map->run(
      job, [&](Index i) { return i == 0 ? sums.data : call.inputs[operands[i - 1]].data; },
      call.outputs["y"].data);
}

FusedConvolution FusedConvolution::read(Planner& planner) {
  ConvolutionParams params = ConvolutionParams::read(planner);
  if (params.activation.kind != Activation::kNone) planner.decline("an epilogue cannot follow an activation");
  if (!planner.ok() || params.y.empty()) return {};
  const Image& y = params.y;
  const Index pixels = y.height * y.width;
  const std::array shape{y.batch, y.channels_last ? pixels : y.channels,
                         y.channels_last ? y.channels : pixels};
  const Epilogue epilogue =
      Epilogue::read(planner, params.dtype, shape, dense_strides(shape), y.channels_last ? 2 : 1);
  params.activation = epilogue.activation;
  return {params, epilogue};
}

}  // namespace visionops::cuda
