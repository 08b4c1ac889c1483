// Deformable convolution. y and the weight gradient sample inside the GEMM's im2col loader. The other
// gradients come by col2im from that of the column matrix, which is made and used up a slab of pixels at a
// time.
#include <numeric>

#include "problems.h"

namespace visionops::cuda {
namespace {

// Shaped like y, with `each` channels for every sample of a pixel.
Image per_sample(const ConvolutionCall& call, Index each) {
  Image image = call.y;
  image.channels = each * call.deformable_groups * call.rows.kernel * call.columns.kernel;
  return image;
}

class Deformed {
 public:
  Deformed(Job& job, const ConvolutionCall& call)
      : job_(job), call_(call), x_(job, call_.in.x, call_.x), weights_(Weights::of(call_, call_.in.weight)) {
    // No vector may straddle two groups of either kind.
    const Index segment = std::gcd(weights_.inputs, field());
    // The tensor cores take float16's samples rounded, which a small layer is spared.
    const bool is_large = segment >= kMinTensorCoreSegment && weights_.outputs >= kMinTensorCoreOutputs;
    dtype_ = is_large ? element_of(call_) : sums_of(call_.dtype);
    form_ = {Form::of_vectors(dtype_, segment), Form::of_vectors(dtype_, weights_.outputs)};
  }

  void forward() {
    gemm_convolution(job_, problem(weights_), form_, deformation(dtype_), forward_target(call_));
  }

  void backward() {
    StagedInput dy(job_, sum_gradient(call_), call_.y);
    if (call_.out.weight)
      gemm_weight_gradient(job_, problem(Weights::of(call_, call_.out.weight)), form_, deformation(dtype_),
                           dy);
    if (call_.out.x || call_.out.offset || call_.out.mask) col2im(dy.in(form_.output));
  }

 private:
  // The channels that share their offsets.
  Index field() const { return call_.x.channels / call_.deformable_groups; }

  // For a kernel that reads x as `dtype`.
  Deformation deformation(DType dtype) const {
    const Count segment_vectors = form_.input.padded / lanes_of(dtype);
    return {view_of(call_.in.offset, per_sample(call_, 2)), view_of(call_.in.mask, per_sample(call_, 1)),
            counted(field() / form_.input.segment * segment_vectors), segment_vectors};
  }

  Problem problem(const Weights& weights) { return {x_, sliding(call_, call_.x, call_.y), weights, dtype_}; }

  // The column matrix's gradient for some pixels: to the GEMM, a 1x1 convolution of as many images.
  void column_gradient(View dy, Index first, Index count, const View& samples) {
    const Count lanes = lanes_of(dtype_);
    const Count outputs = samples.channels / weights_.groups;
    Sliding windows = pointwise(count);
    dy.data = static_cast<std::byte*>(dy.data) + first * dy.channels * size_of(dtype_);
    windows.input = dy;
    launch_gemm(job_, {windows,
                       {},
                       pack(job_, weights_, {form_.input, form_.output, true}),
                       counted(weights_.groups),
                       form_.output.padded / lanes,
                       outputs,
                       outputs / lanes,
                       {samples},
                       0});
  }

  void col2im(const View& dy) {
    // The samples' gradients are not rounded, and x is read alike.
    const DType sums = sums_of(dtype_);
    Form form = form_.input;
    form.dtype = sums;
    const Deformation offsets = deformation(sums);
    const Index pixels = pixels_of(call_.y);
    const Index fields = per_sample(call_, 1).channels;
    Sliding windows = sliding(call_, call_.x, call_.y);
    windows.input = x_.in(form);
    const Count channels = counted(weights_.taps() * windows.input.channels);
    const Index slab =
        std::clamp<Index>(kColumnBytes / size_of(sums) / channels, 1,
                          std::min(call_.images_per_pass, call_.y.batch) * call_.y.height * call_.y.width);
    const View samples{job_.scratch(slab * channels * size_of(sums)), sums, channels, 1};
    View dx = windows.input;
    dx.data = call_.out.x ? job_.zeros(form.bytes(call_.x)) : nullptr;

    for (Index first = 0; first < pixels; first += slab) {
      const Count count = std::min(slab, pixels - first);
      column_gradient(dy, first, count, samples);
      const Count group_size = std::bit_floor(std::min<Count>(offsets.field_vectors, kCol2imGroupSize));
      const ThreadGroups threads = thread_groups_of(count * fields, group_size, group_size);
      launch<Col2im>(job_, sums, threads.blocks(),
                     Col2imArguments{windows, offsets, samples.data, counted(first), count,
                                     counted(form_.inputs(weights_) / lanes_of(sums)), dx.data,
                                     target_of(call_.out.offset, per_sample(call_, 2)),
                                     target_of(call_.out.mask, per_sample(call_, 1)), threads});
    }
    if (dx.data) reduce_splits(job_, {dx}, 1, target_of(call_.out.x, call_.x), pixels_of(call_.x), form);
  }

  Job& job_;
  const ConvolutionCall& call_;
  StagedInput x_;
  const Weights weights_;
  // Of the GEMMs' factors.
  DType dtype_;
  Packed form_;
};

}  // namespace

void run_deformable(const Call& given, Job& job) {
  const ConvolutionCall call(given);
  job.tf32 = job.tf32 && call.dtype == DType::kFloat32;
  const bool has_terms = !is_empty(call.x) && !is_empty(call.y);
  if (call.out.y)
    return has_terms ? Deformed(job, call).forward()
                     : write_zeros(job, forward_target(call), pixels_of(call.y));
  differentiate_epilogue(job, call);
  if (has_terms) return Deformed(job, call).backward();
  for (const Tensor& gradient : {call.out.x, call.out.weight, call.out.offset, call.out.mask}) {
    job.clear_unless_accumulating(gradient);
  }
}

}  // namespace visionops::cuda
