// A weight tensor as a convolution sees it, and its output channels in panels of a register tile's width.
#pragma once

#include "../gemm/gemm.h"
#include "addon/native/operators/convolution.h"

namespace visionops::VISIONOPS_ISA {

struct Weights {
  void* data;
  DType dtype;
  // Outputs and inputs are those of one group.
  Extent groups, outputs, inputs, rows, columns;
  bool flipped = false;
  // The tensor's position in the call, where its packed forms are kept.
  Index position = -1;

  // Some channels' weights as an image with a pixel for each input and tap, in the order nearest to memory's.
  struct Slice {
    ImageView view;
    Index input_step, tap_step;
  };

  // `outputs` and `inputs` count the channels along the tensor's O and I axes, over all groups.
  static Weights of(const Tensor& tensor, const ConvolutionParams& params, WeightStrides strides,
                    Index outputs, Index inputs) {
    const Index groups = params.groups;
    return {tensor.data,
            tensor.dtype,
            {groups, outputs / groups * strides.output},
            {outputs / groups, strides.output},
            {inputs / groups, strides.input},
            {params.rows.kernel, strides.row},
            {params.columns.kernel, strides.column},
            false,
            tensor.position};
  }

  Index taps() const { return rows.size * columns.size; }
  Index stored_tap(Index tap) const { return flipped ? taps() - 1 - tap : tap; }
  Index channels() const { return groups.size * outputs.size; }

  // The weights of the adjoint convolution.
  Weights transposed() const {
    return {data, dtype, groups, inputs, outputs, rows, columns, !flipped, position};
  }

  // Some output channels of one group by some of its inputs, as weights of their own. They cannot be packed.
  Weights part(Range channels, Range some_inputs) const {
    Weights part = *this;
    part.data = static_cast<std::byte*>(data) + slice(channels, some_inputs).view.origin * size_of(dtype);
    part.groups = {1, outputs.stride};
    part.outputs.size = channels.size();
    part.inputs.size = some_inputs.size();
    part.position = -1;
    return part;
  }

  // Whether a slice may cross from one group into the next.
  bool evenly_spaced() const { return outputs.size == 1 || groups.stride == outputs.size * outputs.stride; }

  Slice slice(Range channels, Range some_inputs) const {
    const Extent input{some_inputs.size(), inputs.stride};
    const Extent channel{channels.size(), outputs.size == 1 ? groups.stride : outputs.stride};
    const Index origin = channels.begin / outputs.size * groups.stride +
                         channels.begin % outputs.size * outputs.stride + some_inputs.begin * inputs.stride;
    if (inputs.stride < columns.stride)
      return {{data, dtype, rows, columns, input, channel, origin}, 1, input.size};
    return {{data, dtype, input, rows, columns, channel, origin}, taps(), 1};
  }

  // What is kept with a weight.
  enum Form { kDirect, kDepthwise, kWindows, kWinograd, kSuitability };

  PackingKey key(Form form, std::array<Index, 3> details = {}) const {
    return {groups.size, groups.stride, outputs.size, outputs.stride, inputs.size, inputs.stride,
            rows.size,   rows.stride,   columns.size, columns.stride, flipped,     static_cast<Index>(dtype),
            form,        details[0],    details[1],   details[2]};
  }
};

// Reads slices of weights for packing.
template <typename T>
class WeightTile {
 public:
  // One vector more than a panel, for the zeros that follow a group in mid-vector.
  static constexpr Index kPitch = (kMaxNrVectors + 1) * kLanes<T>;

  // `tile` holds kPitch elements for each input and tap.
  WeightTile(const Weights& weights, Range channels, Range inputs, T* tile)
      : weights_(weights), slice_(weights.slice(channels, inputs)), tile_(tile) {
    assert(channels.size() <= kMaxNrVectors * kLanes<T>);
    Index c = channels.begin;
    while (c < channels.end) {
      const Index end = weights.evenly_spaced()
                            ? channels.end
                            : std::min(channels.end, round_up(c + 1, weights.outputs.size));
      read_tile(weights.slice({c, end}, inputs).view, tile + c - channels.begin, kPitch);
      c = end;
    }
    flush_denormals(tile, inputs.size() * weights.taps(), channels.size(), kPitch);
  }

  // One weight for each channel.
  const T* at(Index input, Index tap) const {
    return tile_ + (input * slice_.input_step + weights_.stored_tap(tap) * slice_.tap_step) * kPitch;
  }

 private:
  const Weights& weights_;
  Weights::Slice slice_;
  T* tile_;
};

template <typename T>
class Panels {
 public:
  static constexpr Index kWidest = kMaxNrVectors * kLanes<T>;

  // Lanewise panels run across groups. The others stay within one.
  Panels(const Weights& weights, Pairing pairing, Index widest = kWidest)
      : pairing(pairing),
        inputs_(weights.inputs.size),
        outputs_(weights.outputs.size),
        section_(pairing == Pairing::kLanewise ? weights.channels() : outputs_),
        width_(Split::at_most(ceil_div(section_, kLanes<T>), widest / kLanes<T>).longest() * kLanes<T>),
        per_section_(ceil_div(section_, width_)),
        count_(weights.channels() / section_ * per_section_) {}

  const Pairing pairing;

  Index count() const { return count_; }
  Index width() const { return width_; }
  Index vectors(Index panel) const { return ceil_div(channels(panel).size(), kLanes<T>); }

  // Whether each lane's inputs must first be moved into that lane.
  bool need_lane_gather() const { return pairing == Pairing::kLanewise && inputs_ * outputs_ > 1; }

  Range channels(Index panel) const {
    const Index section = panel / per_section_ * section_;
    const Index first = panel % per_section_ * width_;
    return {section + first, section + std::min(first + width_, section_)};
  }

  Range input_channels(Range panels) const {
    return {channels(panels.begin).begin / outputs_ * inputs_,
            ceil_div(channels(panels.end - 1).end, outputs_) * inputs_};
  }

  // The most input channels that a part of `panels` reads.
  Range most_input_channels(Split panels) const {
    Index most = 0;
    for (Index part = 0; part < panels.parts; ++part)
      most = std::max(most, input_channels(panels[part]).size());
    return {0, most};
  }

 private:
  Index inputs_, outputs_, section_, width_, per_section_, count_;
};

// The weights' gradient in pieces: some panels of one group, by some of its inputs.
struct Pieces {
  Index sections;
  Split panels, inputs;

  // Of about `area` pairs of an input and an output. Square pieces read the least of x and dy.
  template <typename T>
  static Pieces of(const Weights& weights, const Panels<T>& panels, Index area) {
    if (panels.pairing == Pairing::kLanewise) return {panels.count(), {1}, {weights.inputs.size}};
    const Split by_panel =
        Split::at_most(panels.count() / weights.groups.size, std::sqrt(area) / panels.width());
    const Index inputs =
        round_up(std::max<Index>(area / (by_panel.longest() * panels.width()), 1), kLanes<T>);
    // Powers of two tend to keep the pieces on whole vectors.
    const Index parts = std::bit_ceil<std::uint64_t>(ceil_div(weights.inputs.size, inputs));
    return {weights.groups.size, by_panel, {weights.inputs.size, std::min(parts, weights.inputs.size)}};
  }

  Index count() const { return sections * panels.parts * inputs.parts; }
  Range panels_of(Index piece) const {
    const Index part = piece / inputs.parts;
    const Index first = part / panels.parts * panels.size;
    return {first + panels[part % panels.parts].begin, first + panels[part % panels.parts].end};
  }
  Range inputs_of(Index piece) const { return inputs[piece % inputs.parts]; }
};

}  // namespace visionops::VISIONOPS_ISA
