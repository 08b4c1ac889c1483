// The ROI operators.
#include "addon/native/operators/roi.h"
#include "images.h"

namespace visionops::cuda {
namespace {

bool is_worth_transposing(const RoiCall& call) { return kGatherCost * pixels_of(call.y) > pixels_of(call.x); }

template <template <typename> typename Family>
void launch_on(Job& job, const RoiCall& call, const View& x, const Tensor& bins, void* argmax) {
  const View y = view_of(bins, call.y);
  const ThreadGroups threads =
      thread_groups_of(pixels_of(call.y), ceil_div(y.channels, 4), thread_group_size(x, y));
  // In an empty x, all boxes are void.
  const Count batch = is_empty(call.x) ? 0 : counted(call.x.batch);
  launch<Family>(job, sums_of(call.dtype), threads.blocks(),
                 RoiArguments{x, batch, counted(call.x.height), counted(call.x.width),
                              view_of(call.in.rois, {call.y.batch, 5, 1, 1, true}), call.spatial_scale, y,
                              counted(call.y.width), counted(call.y.height), argmax, call.aligned,
                              counted(call.sampling_ratio), threads});
}

template <template <typename> typename Family>
void forward(Job& job, const RoiCall& call) {
  const bool channels_last = call.x.channels_last || (!is_empty(call.x) && is_worth_transposing(call));
  launch_on<Family>(job, call, StagedInput(job, call.in.x, call.x).in({call.dtype, channels_last}),
                    call.out.y, call.out.argmax.data);
}

template <template <typename> typename Family>
void backward(Job& job, const RoiCall& call, bool channels_last) {
  job.clear_unless_accumulating(call.out.rois);
  if (!call.out.x) return;
  const Form form{sums_of(call.dtype), channels_last};
  if (is_empty(call.y) || (form.dtype == call.dtype && channels_last == call.x.channels_last)) {
    job.clear_unless_accumulating(call.out.x);
    if (!is_empty(call.y))
      launch_on<Family>(job, call, view_of(call.out.x, call.x), call.in.dy, call.in.argmax.data);
    return;
  }
  const View sums = view_of(job.zeros(form.bytes(call.x)), form.dtype, form.of(call.x));
  launch_on<Family>(job, call, sums, call.in.dy, call.in.argmax.data);
  reduce_splits(job, {sums}, 1, target_of(call.out.x, call.x), pixels_of(call.x));
}

}  // namespace

void run_roi_align(const Call& call, Job& job) { forward<RoiAlign>(job, RoiCall(call)); }

void run_roi_align_backward(const Call& given, Job& job) {
  const RoiCall call(given);
  backward<RoiAlignBackward>(job, call, call.x.channels_last || (call.out.x && is_worth_transposing(call)));
}

void run_roi_pool(const Call& call, Job& job) { forward<RoiPool>(job, RoiCall(call)); }

// Each channel has its own argmax, so neither layout brings its sums together.
void run_roi_pool_backward(const Call& given, Job& job) {
  const RoiCall call(given);
  backward<RoiPoolBackward>(job, call, call.x.channels_last);
}

}  // namespace visionops::cuda
