#pragma once

namespace visionops {

// What a convolution's epilogue applies last.
struct Activation {
  // No params name the last three: a backend may find them in the program of an epilogue.
  enum Kind { kNone, kRelu, kClamp, kLeakyRelu, kSigmoid, kSilu, kHardSwish, kGelu } kind = kNone;
  double low = 0, high = 0, slope = 0;
};

}  // namespace visionops
