// The two problems that all convolutions and their gradients come down to, and the kernels that solve them.
#pragma once

#include "weights.h"

namespace visionops::cuda {

// The call's windows, sliding over `input` with one place for each pixel of `output`; or, if `transposed`,
// their adjoint. The kernel's launcher fills in the input's view.
Sliding sliding(const ConvolutionParams& windows, const Image& input, const Image& output,
                bool transposed = false);

// A 1x1 convolution of so many images of one pixel, which is a plain matrix product.
Sliding pointwise(Index images);

constexpr Index phases_of(const Sliding& s) { return Index{s.rows.phases} * s.columns.phases; }
constexpr Index outputs_of(const Sliding& s) { return Index{s.batch} * s.rows.outputs * s.columns.outputs; }

// The dtype of the factors that a call's kernels multiply.
DType element_of(const ConvolutionCall& call);

// A convolution of `input`, computed on elements of `dtype`.
struct Problem {
  StagedInput& input;
  Sliding windows;
  Weights weights;
  DType dtype;
};

// Each pair gives the result, and the weight gradient from the result's.
void direct_convolution(Job& job, const Problem& problem, const Target& target);
void direct_weight_gradient(Job& job, const Problem& problem, StagedInput& dy);

// `form` says how both sides are padded.
void gemm_convolution(Job& job, const Problem& problem, const Packed& form, const Deformation& deformation,
                      const Target& target);
void gemm_weight_gradient(Job& job, const Problem& problem, const Packed& form,
                          const Deformation& deformation, StagedInput& dy);

// Runs an implicit GEMM, which is deformable if its offsets have data.
void launch_gemm(Job& job, GemmArguments args);

}  // namespace visionops::cuda
