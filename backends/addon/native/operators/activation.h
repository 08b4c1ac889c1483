#pragma once

namespace visionops {

// What a convolution's epilogue applies last.
struct Activation {
  enum Kind { kNone, kRelu, kClamp, kLeakyRelu, kSigmoid } kind = kNone;
  double low = 0, high = 0, slope = 0;
};

}  // namespace visionops
