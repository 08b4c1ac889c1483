#include "image.h"

namespace visionops {

Image Image::read(const Param& param) {
  return {param["batch"].integer(), param["channels"].integer(), param["height"].integer(),
          param["width"].integer(), param["layout"].word<bool>({"NCHW", "NHWC"})};
}

Index Signature::count(std::initializer_list<Index> sizes) const {
  if (std::min(sizes) == 0) return 0;
  Index product = 1;
  for (const Index size : sizes) {
    if (!planner_.require(size <= kMaxSize / product, "a tensor is too large")) return 0;
    product *= size;
  }
  return product;
}

void Signature::input(std::string_view name, Index elements, DType dtype, Need need) {
  check(planner_.inputs[name], name, elements, dtype, need);
}

void Signature::output(std::string_view name, Index elements, DType dtype, Need need) {
  const Tensor& tensor = planner_.outputs[name];
  check(tensor, name, elements, dtype, need);
  planner_.require(backward || !tensor.accumulate, name, "is no gradient, and cannot accumulate");
}

void Signature::argument(std::string_view name, Index elements, DType dtype, Need need) {
  if (backward) return output(name, elements, dtype, kOptional);
  input(name, elements, dtype, need);
}

void Signature::saved_argument(std::string_view name, Index elements, DType dtype, Need need) {
  input(name, elements, dtype, need);
  if (backward) output(name, elements, dtype, kOptional);
}

void Signature::result(Index elements, DType dtype) {
  if (backward) return input("dy", elements, dtype, kRequired);
  output("y", elements, dtype, kRequired);
}

void Signature::finish() const {
  planner_.require(named_ == planner_.inputs.size() + planner_.outputs.size(),
                   "it has a tensor that the operator lacks");
}

void Signature::check(const Tensor& tensor, std::string_view name, Index elements, DType dtype, Need need) {
  if (!tensor.is_present()) {
    planner_.require(need == kOptional, name, "is missing");
    return;
  }
  ++named_;
  planner_.require(tensor.dtype == dtype, name, "has the wrong dtype");
  planner_.require(tensor.elements == elements, name, "has the wrong size");
  planner_.require(tensor.is_dense(), name, "is not dense");
}

}  // namespace visionops
