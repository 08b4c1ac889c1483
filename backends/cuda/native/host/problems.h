// The two problems that all convolutions and their gradients come down to, and the kernels that solve them.
#pragma once

#include "weights.h"

namespace visionops::cuda {

// The call's windows, sliding over `input` with one place for each pixel of `output`; or, if `transposed`,
// their adjoint. The kernel's launcher fills in the input's view.
Sliding sliding(const ConvolutionParams& windows, const Image& input, const Image& output,
                bool transposed = false);

constexpr Index phases_of(const Sliding& s) { return Index{s.rows.phases} * s.columns.phases; }
constexpr Index outputs_of(const Sliding& s) { return Index{s.batch} * s.rows.outputs * s.columns.outputs; }

// A convolution of `input`, computed on elements of `dtype`.
struct Problem {
  Picture& input;
  Sliding windows;
  Weights weights;
  DType dtype;
};

// Each pair gives the result, and the weights' gradient from the result's.
void convolve_narrow(Job& job, const Problem& problem, const Target& target);
void correlate_narrow(Job& job, const Problem& problem, Picture& dy);

// `form` says how both sides are padded.
void convolve_dense(Job& job, const Problem& problem, const Packed& form, const Deformation& deformation,
                    const Target& target);
void correlate_dense(Job& job, const Problem& problem, const Packed& form, const Deformation& deformation,
                     Picture& dy);

// Runs the matrix core. A product is deformed if its offsets have data.
void multiply(Job& job, Product product);

}  // namespace visionops::cuda
