// The deformable convolution's gradients, one slab of output pixels at a time.
//
// A slab's columns lie as [tap row][tap column][pixel][channel]. That is an image whose plain convolution,
// dilated by the slab's length, is the slab of y; so the columns' gradient and the weights' come from the
// plain convolution's kernels.
#include "../convolution/convolution.h"
#include "../convolution/epilogue.h"
#include "samples.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A slab should stay in L3, and be long enough to pay for a pass over the weights and their gradient.
constexpr Index kSlabBytes = 4 << 20;
constexpr Index kShortestSlab = 4 * kSpan;

// The weights' gradient in the compute type while slabs are added to it, as one tile of all channels.
template <typename T>
class WeightSums {
 public:
  WeightSums(Host& host, const Weights& gradient)
      : host_(host),
        gradient_(gradient),
        all_inputs_{0, gradient.inputs.size},
        pitch_(pitch_for<T>(gradient.channels())),
        values_(host, gradient.data ? gradient.taps() * all_inputs_.size() * pitch_ : 0) {}

  Weights weights() const {
    const Weights::Slice order = gradient_.slice({0, 1}, all_inputs_);
    Weights sums = gradient_;
    sums.data = values_.data();
    sums.dtype = kDType<T>;
    sums.groups.stride = sums.outputs.size;
    sums.outputs.stride = 1;
    sums.inputs.stride = order.input_step * pitch_;
    sums.columns.stride = order.tap_step * pitch_;
    sums.rows.stride = sums.columns.size * sums.columns.stride;
    return sums;
  }

  void write(bool accumulate) const {
    parallel(host_, ceil_div(gradient_.channels(), kLanes<T>), [&](Index task, int) {
      const Range channels = Range{task * kLanes<T>, (task + 1) * kLanes<T>}.clipped(gradient_.channels());
      write_tile(values_.data() + channels.begin, pitch_,
                 {gradient_.slice(channels, all_inputs_).view, accumulate});
    });
  }

 private:
  Host& host_;
  Weights gradient_;
  Range all_inputs_;
  Index pitch_;
  Scratch<T> values_;
};

template <typename V>
class DeformableBackward {
  using T = Element<V>;

 public:
  DeformableBackward(const ConvolutionCall& call, Host& host)
      : call_(call),
        host_(host),
        taps_(call.rows.kernel * call.columns.kernel),
        pitch_(pitch_for<T>(call.x.channels)),
        slabs_(Split::at_most(call.y.height * call.y.width,
                              std::max<Index>(kSlabBytes / sizeof(T) / (taps_ * pitch_), kShortestSlab))),
        wants_fields_(call.out.offset || call.out.mask),
        wants_samples_(wants_fields_ || call.out.weight),
        x_(host, call, wants_samples_ ? 1 : 0),
        dx_(host, call, call.out.x ? 1 : 0),
        columns_(host, taps_ * slabs_.longest() * pitch_),
        sampler_(call, host),
        field_gradients_(host, 3 * taps_ * kSpan) {}

  void run(const ImageView& dsum) const {
    const ImageView x = ImageView::of(call_.in.x, call_.x);
    const Index dy_pitch = pitch_for<T>(call_.y.channels);
    const Scratch<T> dy_tile(host_, dsum.is_tile<T>() ? 0 : slabs_.longest() * dy_pitch);
    const WeightSums<T> dw(host_, weights(call_.out.weight));
    Block image = x.whole();
    image.batch = {0, 1};
    if (call_.out.x) dx_.clear(x.crop(image));

    for (Index n = 0; n < call_.x.batch; ++n) {
      image.batch = {n, n + 1};
      if (wants_samples_) x_.read(x.crop(image));
      for (Index part = 0; part < slabs_.parts; ++part) {
        const Span slab{n, slabs_[part]};
        const Index length = slab.pixels.size();
        const Index height = call_.rows.kernel;
        const Index width = call_.columns.kernel * length;
        const Window down{call_.rows.kernel, 1, 1, 0};
        const Window across{call_.columns.kernel, 1, length, 0};
        const ImageView columns = tile_view(columns_.data(), 1, height, width, call_.x.channels, pitch_);
        ImageView dy = dsum.flattened().crop({image.batch, {0, 1}, slab.pixels, {0, call_.y.channels}});
        if (!dy.is_tile<T>()) {
          const ImageView tile = tile_view(dy_tile.data(), 1, 1, length, call_.y.channels, dy_pitch);
          stage<T>(host_, dy, tile);
          dy = tile;
        }

        if (call_.out.x || wants_fields_) {
          const Convolution problem{dy,
                                    weights(call_.in.weight).transposed(),
                                    Slide::transposing(down, 1, height),
                                    Slide::transposing(across, length, width),
                                    {columns}};
          convolve<T>(host_, problem, choose_algorithm<T>(problem, Winograd::kNever));
        }
        if (call_.out.x) col2im(slab);
        if (wants_samples_) sample(slab);
        if (call_.out.weight) {
          const WeightGradient problem{columns,
                                       dy,
                                       Slide::convolving(down, height, 1),
                                       Slide::convolving(across, width, length),
                                       dw.weights(),
                                       n + part > 0};
          differentiate_weights<T>(host_, problem, choose_algorithm<T>(problem, Winograd::kNever));
        }
      }
      if (call_.out.x) dx_.move_to(Target::of(call_.out.x, call_.x).crop(image));
    }
    if (call_.out.weight) dw.write(call_.out.weight.accumulate);
  }

 private:
  Weights weights(const Tensor& tensor) const {
    return Weights::of(tensor, call_, call_.weight, call_.y.channels, call_.x.channels);
  }

  static Span part_of(Span slab, Range part) {
    return {slab.image, {slab.pixels.begin + part.begin, slab.pixels.begin + part.end}};
  }

  // A group's channels in the columns of a span.
  struct Columns {
    T* first;
    Index pixel_step, tap_step;

    T* at(Index pixel, Index tap) const { return first + pixel * pixel_step + tap * tap_step; }
  };

  Columns columns_of(Span slab, Range part, Index group) const {
    return {columns_.data() + part.begin * pitch_ + group * x_.channels, pitch_, slab.pixels.size() * pitch_};
  }

  // A task owns some channels of dx and takes the pixels in order, so it needs no atomics.
  void col2im(Span slab) const {
    constexpr Index kLine = kCacheLine / sizeof(T);
    const Index groups = call_.deformable_groups;
    const Index lines = ceil_div(dx_.channels, kLine);
    const Split by_line{lines, std::min(lines, ceil_div(host_.threads(), groups))};
    const Split spans = Split::at_most(slab.pixels.size(), kSpan);
    parallel(host_, groups * by_line.parts, [&](Index task, int worker) {
      const Index group = task / by_line.parts;
      const Range own = by_line[task % by_line.parts];
      const Range channels = Range{own.begin * kLine, own.end * kLine}.clipped(dx_.channels);
      for (Index part = 0; part < spans.parts; ++part) {
        const Columns columns = columns_of(slab, spans[part], group);
        sampler_.for_each_sample(part_of(slab, spans[part]), dx_, 0, group, worker,
                                 [=](Index p, Index tap, const Sample<V>& sample) {
                                   sample.scatter(channels, columns.at(p, tap));
                                 });
      }
    });
  }

  // Uses up the columns' gradient for the offsets' and the mask's, and puts the columns in its place.
  void sample(Span slab) const {
    Split spans = Split::at_most(slab.pixels.size(), kSpan);
    spans.parts = std::min(round_up(spans.parts, host_.threads()), spans.size);
    parallel(host_, spans.parts, [&](Index part, int worker) {
      const Span span = part_of(slab, spans[part]);
      T* d_offset = field_gradients_[worker];
      T* d_mask = d_offset + 2 * taps_ * kSpan;
      const Index channels = x_.channels;
      const bool wants_fields = wants_fields_;
      const bool wants_weight = call_.out.weight.data;
      for (Index group = 0; group < call_.deformable_groups; ++group) {
        const Columns columns = columns_of(slab, spans[part], group);
        sampler_.for_each_sample(
            span, x_, 0, group, worker, [=](Index p, Index tap, const Sample<V>& sample) {
              if (wants_fields) {
                const auto [row, column, mask] = sample.differentiate(channels, columns.at(p, tap));
                d_offset[2 * tap * kSpan + p] = row;
                d_offset[(2 * tap + 1) * kSpan + p] = column;
                d_mask[tap * kSpan + p] = mask;
              }
              if (wants_weight) sample.gather(channels, columns.at(p, tap));
            });
        const Tensor &offset = call_.out.offset, &mask = call_.out.mask;
        if (offset)
          write_tile(d_offset, kSpan, {sampler_.fields_in(offset, 2, span, group), offset.accumulate});
        if (mask) write_tile(d_mask, kSpan, {sampler_.fields_in(mask, 1, span, group), mask.accumulate});
      }
    });
  }

  const ConvolutionCall& call_;
  Host& host_;
  Index taps_, pitch_;
  Split slabs_;
  bool wants_fields_, wants_samples_;
  Planes<V> x_, dx_;
  Scratch<T> columns_;
  Sampler<V> sampler_;
  PerWorker<T> field_gradients_;
};

template <typename T>
void deformable_backward(const ConvolutionCall& call, Host& host) {
  const SumGradient<T> gradient(call, host);
  const ConvolutionTensors& out = call.out;
  if (!call.in.x || !call.in.dy) {
    for (const Tensor& tensor : {out.x, out.offset, out.mask, out.weight})
      clear_unless_accumulating(host, tensor);
  } else if (out.x || out.offset || out.mask || out.weight) {
    with_group_vector<T>(call, [&]<typename V>() { DeformableBackward<V>(call, host).run(gradient.view()); });
  }
}

}  // namespace

void prepare_deformable_backward(Planner& planner) { planner.keep(ConvolutionParams::read(planner)); }

void run_deformable_backward(const Call& call, Host& host) {
  const ConvolutionCall named(call);
  with_float_type(named.dtype, [&]<typename T>() { deformable_backward<T>(named, host); });
}

}  // namespace visionops::VISIONOPS_ISA
