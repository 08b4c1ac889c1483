#include "convolution.h"

namespace visionops {
namespace {

constexpr auto kOptional = Signature::kOptional;
constexpr auto kRequired = Signature::kRequired;

Window read_window(const Param& param) {
  const Window window{param["kernel"].integer(1), param["stride"].integer(1), param["dilation"].integer(1),
                      param["before"].integer()};
  param.require(window.dilation * (window.kernel - 1) < kMaxSize, "spans too much");
  return window;
}

Activation read_activation(const Param& param) {
  Activation activation{
      param["kind"].word<Activation::Kind>({"none", "relu", "clamp", "leakyRelu", "sigmoid"})};
  if (activation.kind == Activation::kLeakyRelu) activation.slope = param["slope"].number();
  if (activation.kind == Activation::kRelu || activation.kind == Activation::kClamp) {
    activation.low = param["low"].number();
    activation.high = param["high"].number();
  }
  return activation;
}

void read_weight(const Param& param, std::string_view name, Signature& signature, ConvolutionParams& p) {
  const Index outputs = p.y.channels / (p.transposed ? p.groups : 1);
  const Index inputs = p.x.channels / (p.transposed ? 1 : p.groups);
  const Index count = signature.count({outputs, inputs, p.rows.kernel, p.columns.kernel});
  signature.saved_argument(name, count, p.dtype, kRequired);
  if (count == 0) return;
  p.weight = {param["output"].integer(1), param["input"].integer(1), param["row"].integer(1),
              param["column"].integer(1)};
  // The sizes' product fits 31 bits, so this sum cannot overflow.
  const Index last = p.weight.output * (outputs - 1) + p.weight.input * (inputs - 1) +
                     p.weight.row * (p.rows.kernel - 1) + p.weight.column * (p.columns.kernel - 1);
  param.require(last < count, "has strides that lead past its end");
}

void read_deformation(Planner& planner, Signature& signature, ConvolutionParams& p) {
  p.deformable_groups = planner.params["deformableGroups"].integer(1);
  p.images_per_pass = planner.params["im2colStep"].integer(1);
  planner.require(p.x.channels % p.deformable_groups == 0, "deformableGroups must divide the channels");
  if (!p.x.empty() && (p.x.height + 3) * (p.x.width + 1) >= kMaxSize)
    planner.too_large("x with a border has more than 2147483647 pixels");
  const Index samples = signature.count(
      {p.y.batch, p.deformable_groups, p.rows.kernel, p.columns.kernel, p.y.height, p.y.width});
  signature.saved_argument("offset", 2 * samples, p.dtype, kRequired);
  signature.saved_argument("mask", samples, p.dtype, kOptional);
}

// The kernel that takes the epilogue checks their sizes.
void name_epilogue_operands(Planner& planner, const Param& params, Signature& signature) {
  const Param names = params["epilogue"]["operands"];
  for (Index i = 0; i < names.count() && planner.ok(); ++i) {
    const Tensor& tensor = planner.inputs[names[i].text()];
    signature.input(names[i].text(), tensor.elements, tensor.dtype, kRequired);
  }
}

// What needs no tensor.
ConvolutionParams read_geometry(Planner& planner, const Param& params, const Signature& signature) {
  ConvolutionParams p{};
  p.transposed = planner.id.starts_with("conv2dTranspose");
  p.backward = signature.backward;
  p.dtype = signature.dtype();
  p.x = Image::read(params["x"]);
  p.y = Image::read(params["y"]);
  p.rows = read_window(params["rows"]);
  p.columns = read_window(params["columns"]);
  p.groups = params["groups"].integer(1);
  p.activation = read_activation(params["activation"]);
  planner.require(p.x.batch == p.y.batch, "x and y differ in batch");
  planner.require(p.x.channels % p.groups == 0 && p.y.channels % p.groups == 0,
                  "groups must divide the channels");
  return p;
}

bool has_same_size(const Image& a, const Image& b) {
  return a.batch == b.batch && a.channels == b.channels && a.height == b.height && a.width == b.width;
}

}  // namespace

ConvolutionParams ConvolutionParams::read(Planner& planner) {
  const Param& params = planner.params;
  Signature signature(planner);
  ConvolutionParams p = read_geometry(planner, params, signature);
  p.has_epilogue = planner.id.ends_with("@2");

  const bool has_activation = p.activation.kind != Activation::kNone;
  planner.require(p.dtype != DType::kUint8 && p.dtype != DType::kBool, "convolutions take no uint8 or bool");
  planner.require(is_float(p.dtype) || planner.id == "conv2d@1", "only conv2d takes integers");
  planner.require(is_float(p.dtype) || !has_activation, "integers have no activation");

  const DType sums = p.dtype == DType::kInt8 ? DType::kInt32 : p.dtype;
  const Index results = signature.count(p.y);
  signature.saved_argument("x", signature.count(p.x), p.dtype, kRequired);
  read_weight(params["weight"], "weight", signature, p);
  signature.argument("bias", p.y.channels, sums, kOptional);
  signature.argument("residual", results, sums, kOptional);
  signature.result(results, sums);
  if (p.backward) signature.input("y", results, sums, has_activation ? kRequired : kOptional);
  if (planner.id.starts_with("deformable")) read_deformation(planner, signature, p);
  if (p.has_epilogue) name_epilogue_operands(planner, params, signature);
  signature.finish();
  return p;
}

std::span<const ConvolutionStage> ConvolutionStage::read_all(Planner& planner) {
  const Param list = planner.params["stages"];
  Signature signature(planner);
  list.require(list.count() >= 2, "has fewer than two");
  if (list.count() > kMost) planner.decline("it has too many stages");
  const std::span<ConvolutionStage> stages = planner.array<ConvolutionStage>(list.count());
  for (Index i = 0; i < std::ssize(stages); ++i) {
    const Param params = list[i];
    const std::string_view weight = params["weightName"].text(), bias = params["biasName"].text();
    ConvolutionParams p = read_geometry(planner, params, signature);
    p.has_epilogue = params["epilogue"].is_present();
    params.require(i == 0 || has_same_size(p.x, stages[i - 1].params.y), "does not fit the stage before it");
    const Index results = signature.count(p.y);
    read_weight(params["weight"], weight, signature, p);
    signature.input(bias, p.y.channels, p.dtype, kOptional);
    if (p.has_epilogue) name_epilogue_operands(planner, params, signature);
    if (i == 0) signature.input("x", signature.count(p.x), p.dtype, kRequired);
    if (i == std::ssize(stages) - 1) {
      signature.input("residual", results, p.dtype, kOptional);
      signature.result(results, p.dtype);
    }
    stages[i] = {p, planner.inputs[weight].position, planner.inputs[bias].position};
  }
  signature.finish();
  return stages;
}

}  // namespace visionops
