#include "shift.h"

namespace visionops {

ShiftParams ShiftParams::read(Planner& planner) {
  using enum Signature::Need;
  const Param& params = planner.params;
  Signature signature(planner);
  ShiftParams p{};
  p.backward = signature.backward;
  p.dtype = signature.dtype();
  p.x = Image::read(params["x"]);
  planner.require(is_float(p.dtype), "the shift takes only floats");
  signature.argument("x", signature.count(p.x), p.dtype, kRequired);
  signature.result(signature.count(p.x), p.dtype);

  if (planner.id == "temporalShiftStep@1") {
    p.cached_channels = params["cache.channels"].integer(0, p.x.channels);
    const Index cached = signature.count({p.x.batch, p.cached_channels, p.x.height, p.x.width});
    signature.input("cache", cached, p.dtype, kRequired);
    signature.output("cache", cached, p.dtype, kRequired);
  } else {
    p.segments = params["segments"].integer(1);
    planner.require(p.x.batch % p.segments == 0, "segments must divide the frames");
    p.first_end = params["firstEnd"].integer(0, p.x.channels);
    p.second_end = params["secondEnd"].integer(p.first_end, p.x.channels);
    p.direction = params["direction"].integer(-1, 1);
  }
  signature.finish();
  return p;
}

}  // namespace visionops
