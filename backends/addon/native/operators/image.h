// What the readers of the convolutions, the ROI operators and the shift share. Each of those checks a
// family's params against its tensors, for every native backend.
#pragma once

#include "../planner.h"

namespace visionops {

struct Image {
  Index batch, channels, height, width;
  bool channels_last;

  static Image read(const Param& param);

  bool empty() const { return batch == 0 || channels == 0 || height == 0 || width == 0; }
};

// A family's params, with its tensors as members. Among a backward call's outputs, each name stands for that
// tensor's gradient.
template <typename Params, typename Tensors>
struct NamedCall : Params {
  NamedCall(const Params& params, Operands inputs, Operands outputs)
      : Params(params), in(Tensors::of(inputs)), out(Tensors::of(outputs)) {}
  // For a plan whose state is the params alone.
  explicit NamedCall(const Call& call) : NamedCall(call.state<Params>(), call.inputs, call.outputs) {}

  Tensors in, out;
};

// Checks that a call has just the tensors that it should, each dense and of the right size and dtype.
class Signature {
 public:
  enum Need { kOptional, kRequired };

  explicit Signature(Planner& planner) : backward(planner.id.ends_with("Backward@1")), planner_(planner) {}

  const bool backward;

  // That of x, or of dy.
  DType dtype() const { return planner_.inputs[backward ? "dy" : "x"].dtype; }

  // The product of some sizes. Refuses one that no tensor can have.
  Index count(std::initializer_list<Index> sizes) const;
  Index count(const Image& image) const {
    return count({image.batch, image.channels, image.height, image.width});
  }

  void input(std::string_view name, Index elements, DType dtype, Need need);
  void output(std::string_view name, Index elements, DType dtype, Need need);

  // An input of the forward pass, whose gradient a backward call may want.
  void argument(std::string_view name, Index elements, DType dtype, Need need);
  // One that the backward pass reads too.
  void saved_argument(std::string_view name, Index elements, DType dtype, Need need);
  // y, or its gradient.
  void result(Index elements, DType dtype);

  // Refuses any tensor that has not been named.
  void finish() const;

 private:
  void check(const Tensor& tensor, std::string_view name, Index elements, DType dtype, Need need);

  Planner& planner_;
  Index named_ = 0;
};

}  // namespace visionops
