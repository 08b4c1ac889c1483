#include "roi.h"

namespace visionops {

RoiParams RoiParams::read(Planner& planner) {
  using enum Signature::Need;
  // The most that roiAlign's options allow.
  constexpr Index kMostSamples = 64;
  const Param& params = planner.params;
  Signature signature(planner);
  RoiParams p{};
  p.dtype = signature.dtype();
  p.x = Image::read(params["x"]);
  p.y = Image::read(params["y"]);
  p.spatial_scale = params["spatialScale"].number();
  if (planner.id.starts_with("roiAlign")) {
    p.aligned = params["aligned"].flag();
    p.sampling_ratio = params["samplingRatio"].integer(0, kMostSamples);
  }
  planner.require(is_float(p.dtype), "the ROI operators take only floats");
  planner.require(p.x.channels == p.y.channels && p.x.channels_last == p.y.channels_last,
                  "x and y differ in channels");
  planner.require(p.y.height > 0 && p.y.width > 0, "the output has no bins");

  const bool has_wider_boxes = p.dtype == DType::kFloat16 && planner.inputs["rois"].dtype == DType::kFloat32;
  const DType box_dtype = has_wider_boxes ? DType::kFloat32 : p.dtype;
  const Index box_numbers = signature.count({p.y.batch, 5});
  const Index bins = signature.count(p.y);
  signature.argument("x", signature.count(p.x), p.dtype, kRequired);
  signature.input("rois", box_numbers, box_dtype, kRequired);
  signature.result(bins, p.dtype);
  if (planner.id == "roiPoolWithArgmax@1") signature.output("argmax", bins, DType::kInt32, kRequired);
  if (planner.id == "roiPoolBackward@1") {
    signature.input("argmax", bins, DType::kInt32, kRequired);
    signature.output("rois", box_numbers, box_dtype, kOptional);
  }
  signature.finish();
  return p;
}

}  // namespace visionops
