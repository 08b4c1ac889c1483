#include "plan.h"

namespace visionops {
namespace {

Index element_count(std::initializer_list<Index> sizes) {
  if (std::min(sizes) == 0) return 0;
  Index count = 1;
  for (const Index size : sizes) {
    require(size <= kMaxSize / count, "a tensor is too large");
    count *= size;
  }
  return count;
}

Index element_count(const Image& image) {
  return element_count({image.batch, image.channels, image.height, image.width});
}

struct Slot {
  const char* name;
  Tensor Tensors::*member;
};

constexpr Slot kX{"x", &Tensors::x}, kY{"y", &Tensors::y}, kDy{"dy", &Tensors::dy};
constexpr Slot kWeight{"weight", &Tensors::weight}, kBias{"bias", &Tensors::bias};
constexpr Slot kResidual{"residual", &Tensors::residual};
constexpr Slot kOffset{"offset", &Tensors::offset}, kMask{"mask", &Tensors::mask};
constexpr Slot kRois{"rois", &Tensors::rois}, kArgmax{"argmax", &Tensors::argmax};
constexpr Slot kCache{"cache", &Tensors::cache};

// Reads each family of operators' fields, and works out the size and dtype that each tensor must have.
class Reader {
 public:
  Reader(const Fields& fields, Plan& plan) : fields_(fields), plan_(plan), p_(plan.params) {}

  void read() {
    using enum Operator;
    p_.op = fields_.word<Operator>(
        "op", {"conv2d@1", "conv2dBackward@1", "conv2dTranspose@1", "conv2dTransposeBackward@1",
               "deformableConv2d@1", "deformableConv2dBackward@1", "roiPool@1", "roiPoolWithArgmax@1",
               "roiPoolBackward@1", "roiAlign@1", "roiAlignBackward@1", "temporalShift@1",
               "temporalShiftBackward@1", "temporalShiftStep@1"});
    backward_ = is({kConv2dBackward, kConv2dTransposeBackward, kDeformableConv2dBackward, kRoiPoolBackward,
                    kRoiAlignBackward, kTemporalShiftBackward});
    p_.dtype = dtype(backward_ ? "inputs.dy" : "inputs.x");
    require(is({kConv2d}) || p_.dtype <= DType::kFloat16, "only conv2d takes integers");
    p_.x = image("x");
    if (p_.op <= kDeformableConv2dBackward) {
      read_convolution();
    } else if (p_.op <= kRoiAlignBackward) {
      read_roi();
    } else {
      read_shift();
    }
    require(std::ssize(plan_.operands) == fields_.integer("operands"),
            "it has a tensor that the operator lacks");
  }

 private:
  bool is(std::initializer_list<Operator> ops) const { return std::ranges::count(ops, p_.op) > 0; }

  DType dtype(const std::string& path) const {
    return fields_.word<DType>(path + ".dtype", {"float32", "float64", "float16", "int8", "int32", "int64"});
  }

  Image image(const std::string& name) const {
    return {fields_.integer(name + ".batch"), fields_.integer(name + ".channels"),
            fields_.integer(name + ".height"), fields_.integer(name + ".width"),
            fields_.word<bool>(name + ".layout", {"NCHW", "NHWC"})};
  }

  Window window(const std::string& name) const {
    const Window window{fields_.integer(name + ".kernel", 1), fields_.integer(name + ".stride", 1),
                        fields_.integer(name + ".dilation", 1), fields_.integer(name + ".before")};
    require(window.dilation * (window.kernel - 1) < kMaxSize, "the kernel spans too much");
    return window;
  }

  void operand(bool is_output, Slot slot, Index elements, DType expected, bool required) {
    const std::string path = std::string(is_output ? "outputs." : "inputs.") + slot.name;
    if (!required && !fields_.has(path + ".position")) return;
    const Index position = fields_.integer(path + ".position", 0, fields_.integer("operands") - 1);
    require(dtype(path) == expected, path + " has the wrong dtype");
    const bool accumulate = is_output && fields_.integer(path + ".accumulate", 0, backward_);
    plan_.operands.push_back(
        {slot.member, is_output, position, {nullptr, elements * size_of(expected), expected, accumulate}});
  }

  // An input of the forward pass, whose gradient a backward call may want.
  void argument(Slot slot, Index elements, DType dtype, bool required, bool saved_for_backward) {
    if (!backward_ || saved_for_backward) operand(false, slot, elements, dtype, required);
    if (backward_) operand(true, slot, elements, dtype, false);
  }

  // y, or its gradient.
  void result(Index elements, DType dtype) {
    operand(!backward_, backward_ ? kDy : kY, elements, dtype, true);
  }

  void read_convolution() {
    using enum Operator;
    p_.y = image("y");
    p_.rows = window("rows"), p_.columns = window("columns");
    p_.groups = fields_.integer("groups", 1);
    require(p_.x.batch == p_.y.batch, "x and y differ in batch");
    require(p_.x.channels % p_.groups == 0 && p_.y.channels % p_.groups == 0,
            "groups must divide the channels");
    read_activation();

    const DType sums = p_.dtype == DType::kInt8 ? DType::kInt32 : p_.dtype;
    argument(kX, element_count(p_.x), p_.dtype, true, true);
    argument(kWeight, read_weight_strides(), p_.dtype, true, true);
    argument(kBias, p_.y.channels, sums, false, false);
    argument(kResidual, element_count(p_.y), sums, false, false);
    result(element_count(p_.y), sums);
    if (backward_) operand(false, kY, element_count(p_.y), sums, p_.activation.kind != Activation::kNone);
    if (is({kDeformableConv2d, kDeformableConv2dBackward})) read_deformation();
  }

  void read_activation() {
    Activation& activation = p_.activation;
    activation.kind =
        fields_.word<Activation::Kind>("activation.kind", {"none", "relu", "clamp", "leakyRelu", "sigmoid"});
    require(activation.kind == Activation::kNone || p_.dtype <= DType::kFloat16,
            "integers have no activation");
    if (activation.kind == Activation::kLeakyRelu) activation.slope = fields_.number("activation.slope");
    if (activation.kind != Activation::kRelu && activation.kind != Activation::kClamp) return;
    activation.low = fields_.number("activation.low"), activation.high = fields_.number("activation.high");
  }

  // Gives the number of weights.
  Index read_weight_strides() {
    const bool transposed = p_.is_transposed();
    const Index outputs = p_.y.channels / (transposed ? p_.groups : 1);
    const Index inputs = p_.x.channels / (transposed ? 1 : p_.groups);
    const Index count = element_count({outputs, inputs, p_.rows.kernel, p_.columns.kernel});
    if (count == 0) return 0;
    Index last = 0;
    const auto stride = [&](const std::string& axis, Index size) {
      const Index value = fields_.integer("weight." + axis, 1);
      require((last += value * (size - 1)) < count, "the weight's strides lead past its end");
      return value;
    };
    p_.weight = {stride("output", outputs), stride("input", inputs), stride("row", p_.rows.kernel),
                 stride("column", p_.columns.kernel)};
    return count;
  }

  void read_deformation() {
    p_.deformable_groups = fields_.integer("deformableGroups", 1);
    p_.images_per_pass = fields_.integer("im2colStep", 1);
    require(p_.x.channels % p_.deformable_groups == 0, "deformableGroups must divide the channels");
    if (element_count(p_.x) > 0 && (p_.x.height + 3) * (p_.x.width + 1) >= kMaxSize) {
      throw Fault("TOO_LARGE", "x with a border has more than " + std::to_string(kMaxSize) + " pixels");
    }
    const Index samples = element_count(
        {p_.y.batch, p_.deformable_groups, p_.rows.kernel, p_.columns.kernel, p_.y.height, p_.y.width});
    argument(kOffset, 2 * samples, p_.dtype, true, true);
    argument(kMask, samples, p_.dtype, false, true);
  }

  void read_roi() {
    using enum Operator;
    p_.y = image("y");
    require(p_.x.channels == p_.y.channels && p_.x.channels_last == p_.y.channels_last,
            "x and y differ in channels");
    require(p_.y.height > 0 && p_.y.width > 0, "the output has no bins");
    p_.spatial_scale = fields_.number("spatialScale");
    const DType boxes =
        p_.dtype == DType::kFloat16 && dtype("inputs.rois") == DType::kFloat32 ? DType::kFloat32 : p_.dtype;
    argument(kX, element_count(p_.x), p_.dtype, true, false);
    result(element_count(p_.y), p_.dtype);
    operand(false, kRois, element_count({p_.y.batch, 5}), boxes, true);
    if (is({kRoiPoolBackward})) operand(true, kRois, element_count({p_.y.batch, 5}), boxes, false);
    if (is({kRoiPoolWithArgmax, kRoiPoolBackward}))
      operand(!backward_, kArgmax, element_count(p_.y), DType::kInt32, true);
    if (!is({kRoiAlign, kRoiAlignBackward})) return;
    p_.aligned = fields_.integer("aligned", 0, 1);
    p_.sampling_ratio = fields_.integer("samplingRatio", 0, 64);
  }

  void read_shift() {
    argument(kX, element_count(p_.x), p_.dtype, true, false);
    result(element_count(p_.x), p_.dtype);
    if (is({Operator::kTemporalShiftStep})) {
      p_.cached_channels = fields_.integer("cache.channels", 0, p_.x.channels);
      const Index cached = element_count({p_.x.batch, p_.cached_channels, p_.x.height, p_.x.width});
      for (const bool is_output : {false, true}) operand(is_output, kCache, cached, p_.dtype, true);
      return;
    }
    p_.segments = fields_.integer("segments", 1);
    require(p_.x.batch % p_.segments == 0, "segments must divide the frames");
    p_.first_end = fields_.integer("firstEnd", 0, p_.x.channels);
    p_.second_end = fields_.integer("secondEnd", p_.first_end, p_.x.channels);
    p_.direction = fields_.integer("direction", -1, 1);
  }

  const Fields& fields_;
  Plan& plan_;
  Params& p_;
  bool backward_ = false;
};

}  // namespace

Plan::Plan(const Fields& fields) { Reader(fields, *this).read(); }

}  // namespace visionops
