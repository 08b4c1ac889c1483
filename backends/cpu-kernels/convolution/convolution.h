// The two problems that all convolutions and their gradients come down to, and the algorithms that solve
// them.
#pragma once

#include "slide.h"
#include "weights.h"

namespace visionops::VISIONOPS_ISA {

// output = input * weights + bias
struct Convolution {
  ImageView input;
  Weights weights;
  Slide rows, columns;
  Target output;
  Tensor bias = {};
};

// weights = the gradient of the convolution of `input` whose result has the gradient `dy`
struct WeightGradient {
  ImageView input, dy;
  Slide rows, columns;
  Weights weights;
  bool accumulate;
};

struct Algorithm {
  Pairing pairing = Pairing::kBroadcast;
  // The side of a Winograd tile, or 0 for the direct method.
  int winograd_points = 0;
  bool by_col2im = false, by_gemv = false;
  // For a weight gradient: take that of the adjoint convolution, which is the same.
  bool by_adjoint = false;

  bool is_direct() const { return winograd_points == 0 && !by_col2im && !by_gemv; }
};

enum class Winograd { kNever, kWhereCheaper };

// These look at the shapes alone. See choice.cc.
template <typename T>
Algorithm choose_algorithm(const Convolution& problem, Winograd winograd);
template <typename T>
Algorithm choose_algorithm(const WeightGradient& problem, Winograd winograd);
template <typename T>
Pairing pairing_for(const Weights& weights, bool may_gather);

template <typename T>
void convolve(Host& host, const Convolution& problem, const Algorithm& algorithm);
template <typename T>
void differentiate_weights(Host& host, const WeightGradient& problem, const Algorithm& algorithm);
// The result of a convolution with no terms: the epilogue of zeros.
template <typename T>
void write_empty_sums(Host& host, const Target& output, const Tensor& bias);

template <typename T>
void convolve_directly(Host& host, const Convolution& problem, Pairing pairing);
template <typename T>
void differentiate_weights_directly(Host& host, const WeightGradient& problem, Pairing pairing);

// For one group, of fewer outputs than a vector holds, whose windows step by one and have no gaps in a row.
template <typename T>
void convolve_by_col2im(Host& host, const Convolution& problem);

// `points` is the side of a transformed tile: 4 or 6.
template <typename T>
void convolve_by_winograd(Host& host, const Convolution& problem, int points);
template <typename T>
void differentiate_weights_by_winograd(Host& host, const WeightGradient& problem, int points);

}  // namespace visionops::VISIONOPS_ISA
