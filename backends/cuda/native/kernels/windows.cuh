// Which inputs an output's taps meet.
//
// Positions wrap around at 2^32. Every true one lies between -2^31 and 2^32, so one unsigned comparison with
// the image's size tells whether it is inside.
#pragma once

#include "../interface/windows.h"
#include "vector.cuh"

namespace visionops::cuda {

DEVICE bool is_plain(const Sliding& sliding) {
  return !sliding.rows.transposed && !sliding.columns.transposed;
}

// One phase of an axis: a plain convolution, whose place p meets the input at start(p) + t * gap with
// its tap t.
class Phase {
 public:
  DEVICE Phase(const Axis& axis, Count phase) : taps(axis.max_taps), axis_(axis), phase_(phase) {
    if (!axis.transposed) {
      origin_ = -axis.padding;
      return;
    }
    const Count reach = phase + axis.padding;
    const Count candidates = minimum(axis.kernel, axis.tap_step);
    Count tap = 0;
    while (tap < candidates && tap * axis.dilation % axis.stride != reach % axis.stride) ++tap;
    if (tap == candidates) {
      taps = Divisor(0);
    } else if (tap + (taps - 1) * axis.tap_step >= axis.kernel) {
      taps = axis.fewer_taps;
    }
    // The last tap comes first, so that inputs rise with t.
    first_tap_ = tap + (taps - 1) * axis.tap_step;
    origin_ = reach / axis.stride - first_tap_ * axis.dilation / axis.stride;
  }

  DEVICE Count stride() const { return axis_.transposed ? 1 : axis_.stride; }
  DEVICE Count start(Count place) const { return origin_ + place * stride(); }
  DEVICE Count kernel_tap(Count t) const { return axis_.transposed ? first_tap_ - t * axis_.tap_step : t; }
  // Past the end, for the last place of a short phase.
  DEVICE Count output(Count place) const { return phase_ + place * axis_.phases; }

  Divisor taps;

 private:
  const Axis& axis_;
  Count phase_, origin_, first_tap_ = 0;
};

// One output pixel's window.
struct Origin {
  // Its place in the phase: counted through the batch, and along each axis.
  Count place, down, across;
  // In the input: its image's first pixel, and where it starts.
  Count image, row, column;
};

// One vector of a window: its tap in the kernel, how far that lies from the start, and its number in the
// pixel.
struct Term {
  Count tap, down, across, vector;
};

// One phase of both axes.
struct Windows {
  // Takes the phase from `block`.
  DEVICE Windows(const Sliding& sliding, Digits& block)
      : all(sliding),
        columns(sliding.columns, block.take(sliding.columns.phases)),
        rows(sliding.rows, block.take(sliding.rows.phases)) {}

  // For axes that are not transposed.
  DEVICE explicit Windows(const Sliding& sliding)
      : all(sliding), columns(sliding.columns, 0), rows(sliding.rows, 0) {
    DEBUG_ASSERT(is_plain(sliding));
  }

  DEVICE Count taps() const { return rows.taps * columns.taps; }

  DEVICE Origin window(Count place) const {
    Digits digits{place};
    const Count column = digits.take(all.columns.places);
    const Count row = digits.take(all.rows.places);
    const Count image = digits.rest * all.rows.inputs * all.columns.inputs;
    return {place, row, column, image, rows.start(row), columns.start(column)};
  }

  DEVICE Term term(Count tap, Count vector) const {
    const auto [row, column] = columns.taps.divide(tap);
    return {rows.kernel_tap(row) * all.columns.kernel + columns.kernel_tap(column), row * all.rows.gap,
            column * all.columns.gap, vector};
  }

  DEVICE bool is_inside(Count row, Count column) const {
    return row < all.rows.inputs && column < all.columns.inputs;
  }

  // Calls `body` with the output pixel at a place of this phase, if there is one.
  template <typename Body>
  DEVICE void with_output(Count image, Count row_place, Count column_place, const Body& body) const {
    const Count row = rows.output(row_place);
    const Count column = columns.output(column_place);
    if (row_place < all.rows.places && row < all.rows.outputs && column < all.columns.outputs) {
      body((image * all.rows.outputs + row) * all.columns.outputs + column);
    }
  }

  // The number of a vector in an input that is channels-last, and padded to vectors of T.
  template <typename T>
  DEVICE Count vector_index(const Origin& window, Count row, Count column, Count vector) const {
    const Count pixel_vectors = all.input.channels / kLanes<T>;
    return (window.image + row * all.columns.inputs + column) * pixel_vectors + vector;
  }

  const Sliding& all;
  const Phase columns, rows;
};

}  // namespace visionops::cuda
