// Images on the host's side: describing them to kernels, and bringing them into the form that a kernel needs.
#pragma once

#include "addon/native/operators/convolution.h"
#include "job.h"

namespace visionops::cuda {

constexpr Index pixels_of(const Image& image) { return image.batch * image.height * image.width; }
constexpr bool is_empty(const Image& image) {
  return std::min({image.batch, image.channels, image.height, image.width}) == 0;
}

View view_of(void* data, DType dtype, const Image& image);
inline View view_of(const Tensor& tensor, const Image& image) {
  return view_of(tensor.data, tensor.dtype, image);
}
// Adds to the tensor if it accumulates.
Target target_of(const Tensor& tensor, const Image& image);

inline Nonlinearity nonlinearity_of(const Activation& f) { return {f.kind, f.low, f.high, f.slope}; }

// A convolution's y, with its epilogue; and the gradient of its bare sums.
Target forward_target(const ConvolutionCall& call);
Source sum_gradient(const ConvolutionCall& call);

// Groups of `size` threads, or of fewer if there are fewer members. `size` is a power of two.
ThreadGroups thread_groups_of(Index items, Index members, Count size);
// The size of a thread group that makes a warp's accesses to both views adjacent, when members are quads.
Count thread_group_size(const View& a, const View& b);

// How a kernel wants an image. Its channels come in segments, each of which is filled up to `padded` with
// zeros.
struct Form {
  DType dtype;
  bool channels_last;
  Count segment = 1, padded = 1;

  // Channels-last, with each segment in whole vectors.
  static Form of_vectors(DType dtype, Index segment);
  Image of(const Image& image) const;
  Index bytes(const Image& image) const { return pixels_of(image) * of(image).channels * size_of(dtype); }
  bool operator==(const Form&) const = default;
};

// An input of a call. It is copied only for a form that it does not have, and once for uses in a row.
class StagedInput {
 public:
  StagedInput(Job& job, const Source& source, const Image& image)
      : image(image), job_(job), source_(source) {}
  StagedInput(Job& job, const Tensor& tensor, const Image& image)
      : StagedInput(job, {view_of(tensor, image)}, image) {}

  View in(const Form& form);

  const Image image;

 private:
  Job& job_;
  const Source source_;
  std::optional<Form> copied_form_;
  View copy_{};
};

// Gives `to` the sum of the `splits` batches in `from`, which may be none. `padding` describes `from`.
void reduce_splits(Job& job, const Source& from, Count splits, const Target& to, Index pixels,
                   const Form& padding = {});
inline void write_zeros(Job& job, const Target& to, Index pixels) { reduce_splits(job, {to}, 0, to, pixels); }

// How many runs to cut a sum over pixels into, when each run is to have `blocks` blocks of its own.
Count runs_for(const Job& job, Index pixels, Index blocks, Index shortest_run);

// The gradients of a convolution's bias and residual, where they are wanted.
void differentiate_epilogue(Job& job, const ConvolutionCall& call);

}  // namespace visionops::cuda
