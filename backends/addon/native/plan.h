// A call that has been checked and prepared, so that no description can take a kernel out of bounds. Once
// made it never changes, so the device's thread can run it while JavaScript's makes others.
#pragma once

#include "layout.h"

namespace visionops {

// A backend may keep a copy of its tables for as long as it lives.
class Plan : public std::enable_shared_from_this<Plan> {
 public:
  using SharedSettings = std::shared_ptr<const Fields>;

  // Throws unless `fields` describe a call that `prepare` accepts or declines.
  Plan(const Fields& fields, SharedSettings settings, Index kernel, void (*prepare)(Planner&));
  Plan(const Plan&) = delete;

  // Those of the device that it was made for.
  const SharedSettings settings;
  // Its line in that device's table.
  const Index kernel;

  // Why the kernel does not serve the call. Such a plan cannot be run.
  const std::optional<std::string>& declined() const { return declined_; }
  // The memory that it holds.
  Index bytes() const { return bytes_; }

  // The inputs and then the outputs, without data.
  std::span<const Tensor> tensors() const { return tensors_; }
  const Layout& layout(const Tensor& tensor) const { return operands_[tensor.position].layout; }
  bool is_output(const Tensor& tensor) const { return tensor.position >= input_count_; }
  // Whether any output has elements.
  bool has_work() const { return std::ranges::any_of(tensors().subspan(input_count_), &Tensor::elements); }

  // `tensors` is a copy of the plan's own.
  Call call(std::span<const Tensor> tensors) const {
    return {Operands(tensors.first(input_count_)), Operands(tensors.subspan(input_count_)), state_};
  }

 private:
  class Builder;

  struct Operand {
    std::string name;
    Layout layout;
    bool accumulate;
  };

  void read_operands(const Fields& fields, const std::string& side, bool are_outputs);

  std::vector<Operand> operands_;
  std::vector<Tensor> tensors_;
  Index input_count_ = 0;
  std::vector<std::unique_ptr<std::byte[]>> arrays_;
  const void* state_ = nullptr;
  Index bytes_ = sizeof(Plan);
  std::optional<std::string> declined_;
};

}  // namespace visionops
