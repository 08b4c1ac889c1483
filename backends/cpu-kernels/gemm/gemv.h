// A matrix times one vector. It uses each weight once, so packing the matrix would take longer than the
// product.
#pragma once

#include "../common/tile.h"

namespace visionops::VISIONOPS_ISA {

// `matrix` has a column for each of y's channels. Short dots would spend their time on summing lanes.
template <typename T>
bool suits_gemv(const ImageView& matrix) {
  constexpr Index kFewestVectors = 16;
  return std::is_same_v<T, float> && matrix.is_tile<T>() &&
         matrix.channels.size >= kFewestVectors * kLanes<T>;
}

// y = matrix * x + bias, where x, y and the bias are one pixel each. The bias may have no data.
void gemv(Host& host, const ImageView& matrix, const ImageView& x, const ImageView& bias, const Target& y);

}  // namespace visionops::VISIONOPS_ISA
