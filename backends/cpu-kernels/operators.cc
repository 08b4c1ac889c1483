#include "operators.h"

namespace visionops::VISIONOPS_ISA {
namespace {

template <typename T>
RunKernel* kernel_for(Operator op) {
  switch (op) {
    using enum Operator;
    case kConv2d:
    case kConv2dTranspose:
      return convolution<T>;
    case kConv2dBackward:
    case kConv2dTransposeBackward:
      return convolution_backward<T>;
    case kDeformableConv2d:
      return deformable<T>;
    case kDeformableConv2dBackward:
      return deformable_backward<T>;
    case kRoiPool:
    case kRoiPoolWithArgmax:
      return roi_pool<T>;
    case kRoiPoolBackward:
      return roi_pool_backward<T>;
    case kRoiAlign:
      return roi_align<T>;
    case kRoiAlignBackward:
      return roi_align_backward<T>;
    case kTemporalShift:
    case kTemporalShiftBackward:
      return temporal_shift<T>;
    case kTemporalShiftStep:
      return temporal_shift_step<T>;
  }
  __builtin_unreachable();
}

}  // namespace

void run(const Call& call, Host& host) {
  switch (call.dtype) {
    case DType::kFloat16:
    case DType::kFloat32:
      return kernel_for<float>(call.op)(call, host);
    case DType::kFloat64:
      return kernel_for<double>(call.op)(call, host);
    // Only conv2d takes integers.
    case DType::kInt8:
    case DType::kInt32:
      return convolution<std::uint32_t>(call, host);
    case DType::kInt64:
      return convolution<std::uint64_t>(call, host);
  }
}

}  // namespace visionops::VISIONOPS_ISA
