// The taps of a separable window, as tables.
#pragma once

#include "../common/tile.h"
#include "convert.h"

namespace visionops::VISIONOPS_ISA {

// A page downloads its kernels, so it does without the paths that only make pictures of bytes faster.
#if defined(__wasm__)
constexpr bool kHasPixelPaths = false;
#else
constexpr bool kHasPixelPaths = true;
#endif

// Where a pixel has fewer channels than a vector has lanes, a vector holds several windows. Their first taps
// lie near one another, so a permute brings them into their lanes, and does so again for each further tap.
template <typename T>
struct LaneTaps {
  // From `base`, in elements of a row.
  Vec<Signed<T>> offsets, counts;
  Index base, most_taps;
  // A vector for each tap.
  const Vec<T>* weights;
  // Whether two vectors hold the offsets.
  bool is_compact;
};

struct WindowPlan : WindowParams {
  // Without data.
  ImageView x, y;
  // The channels of a pixel that a row holds: all if they are adjacent in x, and otherwise one.
  Index depth;
  // One for each vector of y's row, or null if vectors run along the channels.
  const void* lane_taps;
  // Whether they do so for sums of three or four channels, in vectors of four lanes.
  bool by_colours;
};

}  // namespace visionops::VISIONOPS_ISA
