// Deformable convolution. A task samples the columns of a span of pixels into its cache (a deformable
// im2col), and runs the GEMM on them at once.
#include "../common/patch.h"
#include "../convolution/convolution.h"
#include "../convolution/epilogue.h"
#include "../convolution/filter.h"
#include "samples.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A span's columns should stay in L2, and be enough to pay for fetching the weights.
constexpr Index kColumnBytes = 448 << 10;
constexpr Index kFewestPixels = 24;
// The rows of the widest register tile, which a span should fill.
constexpr Index kMr = kAccumulators / kMaxNrVectors;
// Rough estimates for Grid::balance: a task fetches its weights in the time of this many pixels, and samples
// in the time of this many panels.
constexpr double kWeightOverhead = 8;
constexpr double kSamplingOverhead = 0.5;
// Small images share a pass, to give the threads enough spans.
constexpr Index kPassBytes = 4 << 20;

template <typename V>
void sample_and_multiply(const ConvolutionCall& call, const Epilogue& epilogue, Host& host) {
  using T = Element<V>;
  const Weights weights = Weights::of(call.in.weight, call, call.weight, call.y.channels, call.x.channels);
  const Panels<T> panels(weights, pairing_for<T>(weights, false));
  const Filter<T> filter(host, weights, panels, call.in.bias, weights.taps());
  const Index images = std::clamp<Index>(kPassBytes / Planes<V>::bytes_per_image(call), 1,
                                         std::min(call.images_per_pass, call.x.batch));
  const Planes<V> planes(host, call, images);

  const Index pitch = pitch_for<T>(weights.taps() * call.x.channels);
  const Index longest = std::clamp<Index>(kColumnBytes / sizeof(T) / pitch / kMr * kMr, kFewestPixels, kSpan);
  Target y = forward_target(call, epilogue);
  y.view = y.view.flattened();
  const Sink<T> sink(host, y, true, longest, panels.width());
  const PerWorker<T> columns(host, longest * pitch);
  const Sampler<V> sampler(call, host);

  const ImageView x = ImageView::of(call.in.x, call.x);
  for (Index first = 0; first < call.x.batch; first += images) {
    Block pass = x.whole();
    pass.batch = Range{first, first + images}.clipped(call.x.batch);
    planes.read(x.crop(pass));
    Grid grid{{pass.batch.size(), pass.batch.size()},
              {1},
              Split::at_most(y.view.columns.size, longest),
              {panels.count()}};
    if (grid.tasks() < host.threads()) grid.balance(host.threads(), kWeightOverhead, kSamplingOverhead);

    parallel(host, grid.tasks(), [&](Index task, int worker) {
      Block block = grid[task];
      const Range own_panels = block.channels;
      const Index image = block.batch.begin;
      const Index n = first + image;
      assert(block.columns.size() <= kSpan);
      block.batch = {n, n + 1};
      for (Index group = 0; group < call.deformable_groups; ++group) {
        const auto im2col = [pitch, all = call.x.channels, own = planes.channels,
                             first = columns[worker] + group * planes.channels](Index p, Index tap,
                                                                                const Sample<V>& sample) {
          sample.gather(own, first + p * pitch + tap * all);
        };
        sampler.for_each_sample({n, block.columns}, planes, image, group, worker, im2col);
      }

      Index input_offsets[kSpan], output_offsets[kSpan];
      const Indirection all{
          input_offsets, output_offsets, block.columns.size(), 0, {}, {weights.taps(), call.x.channels, 1}};
      for (Index panel = own_panels.begin; panel < own_panels.end; ++panel) {
        block.channels = panels.channels(panel);
        const Patch<T> to = sink.open(block, worker);
        for (Index p = 0; p < all.pixels; ++p) {
          input_offsets[p] = p * pitch;
          output_offsets[p] = to.offset(n, 0, block.columns.begin + p);
        }
        const T* inputs = columns[worker] + panels.input_channels({panel, panel + 1}).begin;
        filter.apply(panel, {&all, 1}, inputs, 1, to.data, sink.finish(block.channels));
        sink.close(block, worker);
      }
    });
  }
}

template <typename T>
void deformable(const ConvolutionCall& call, const Epilogue& epilogue, Host& host) {
  if (!call.in.x) return write_empty_sums<T>(host, forward_target(call, epilogue), call.in.bias);
  with_group_vector<T>(call, [&]<typename V>() { sample_and_multiply<V>(call, epilogue, host); });
}

struct DeformablePlan {
  ConvolutionParams params;
  EpiloguePlan epilogue;
};

}  // namespace

void prepare_deformable(Planner& planner) {
  const auto params = ConvolutionParams::read(planner);
  planner.keep(DeformablePlan{params, read_epilogue(planner, planner.params, params)});
}

void run_deformable(const Call& call, Host& host) {
  const auto& plan = call.state<DeformablePlan>();
  const ConvolutionCall named(plan.params, call.inputs, call.outputs);
  with_epilogue(plan.epilogue, call, host, [&](const Epilogue& epilogue) {
    with_float_type(named.dtype, [&]<typename T>() { deformable<T>(named, epilogue, host); });
  });
}

}  // namespace visionops::VISIONOPS_ISA
