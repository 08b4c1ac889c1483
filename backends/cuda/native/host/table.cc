// Every operator that the backend runs.
#include "addon/native/operators/convolution.h"
#include "addon/native/operators/roi.h"
#include "addon/native/operators/shift.h"
#include "primitives/epilogue.h"

namespace visionops::cuda {

using Run = void(const Call&, Job&);
Run run_convolution, run_deformable;
Run run_roi_align, run_roi_align_backward, run_roi_pool, run_roi_pool_backward;
Run run_shift, run_shift_step;

using Prepare = void(Planner&);
Prepare prepare_map, prepare_copy, prepare_window, prepare_gemm, prepare_gather, prepare_scatter;
Prepare prepare_scan, prepare_topk, prepare_nms;
Run run_map, run_copy, run_window, run_gemm, run_gather, run_scatter, run_scan, run_topk, run_nms;

namespace {

// The tile's size depends on the card, which may not be open yet, so a plan keeps only its params.
template <typename Params>
void prepare(Planner& planner) {
  planner.keep(Params::read(planner));
  const auto has_offset = [](const Tensor& tensor) { return tensor.offset != 0; };
  if (std::ranges::any_of(planner.inputs, has_offset) || std::ranges::any_of(planner.outputs, has_offset))
    planner.decline("its vector loads need every tensor to begin where its buffer does");
}

constexpr TableEntry kTable[] = {
    {"conv2d@1", prepare<ConvolutionParams>, run_convolution},
    {"conv2dBackward@1", prepare<ConvolutionParams>, run_convolution},
    {"conv2dTranspose@1", prepare<ConvolutionParams>, run_convolution},
    {"conv2dTransposeBackward@1", prepare<ConvolutionParams>, run_convolution},
    {"deformableConv2d@1", prepare<ConvolutionParams>, run_deformable},
    {"deformableConv2dBackward@1", prepare<ConvolutionParams>, run_deformable},
    {"roiAlign@1", prepare<RoiParams>, run_roi_align},
    {"roiAlignBackward@1", prepare<RoiParams>, run_roi_align_backward},
    {"roiPool@1", prepare<RoiParams>, run_roi_pool},
    {"roiPoolBackward@1", prepare<RoiParams>, run_roi_pool_backward},
    {"roiPoolWithArgmax@1", prepare<RoiParams>, run_roi_pool},
    {"temporalShift@1", prepare<ShiftParams>, run_shift},
    {"temporalShiftBackward@1", prepare<ShiftParams>, run_shift},
    {"temporalShiftStep@1", prepare<ShiftParams>, run_shift_step},

    {"conv2d@2", prepare<FusedConvolution>, run_fused<run_convolution>},
    {"conv2dTranspose@2", prepare<FusedConvolution>, run_fused<run_convolution>},
    {"deformableConv2d@2", prepare<FusedConvolution>, run_fused<run_deformable>},
    {"map@1", prepare_map, run_map},
    {"reduce@1", prepare_map, run_map},
    {"copy@1", prepare_copy, run_copy},
    {"window@1", prepare_window, run_window},
    {"window@2", prepare_window, run_window},
    {"gemm@1", prepare_gemm, run_gemm},
    {"gemm@2", prepare_gemm, run_gemm},
    {"gather@1", prepare_gather, run_gather},
    {"scatter@1", prepare_scatter, run_scatter},
    {"scan@1", prepare_scan, run_scan},
    {"topk@1", prepare_topk, run_topk},
    {"nms@1", prepare_nms, run_nms},
};

}  // namespace

constinit const std::span<const TableEntry> kKernels = kTable;

}  // namespace visionops::cuda
