// Every operator that the backend runs.
#include "addon/native/operators/convolution.h"
#include "addon/native/operators/roi.h"
#include "addon/native/operators/shift.h"
#include "job.h"

namespace visionops::cuda {

using Run = void(const Call&, Job&);
Run run_convolution, run_deformable;
Run run_roi_align, run_roi_align_backward, run_roi_pool, run_roi_pool_backward;
Run run_shift, run_shift_step;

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
};

}  // namespace

constinit const std::span<const TableEntry> kKernels = kTable;

}  // namespace visionops::cuda
