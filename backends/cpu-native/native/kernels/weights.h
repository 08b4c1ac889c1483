// A weight tensor as a convolution sees it, and its output channels in panels of a register tile's width.
#pragma once

#include "multiply.h"

namespace visionops::VISIONOPS_ISA {

struct Weights {
  void* data;
  DType dtype;
  // Outputs and inputs are those of one group.
  Extent groups, outputs, inputs, rows, columns;
  bool flipped = false;

  // Some channels' weights as an image with a pixel for each input and tap, in the order nearest to memory's.
  struct Block {
    View view;
    Index input_step, tap_step;
  };

  // `outputs` and `inputs` count the channels along the tensor's O and I axes, over all groups.
  static Weights of(const Tensor& tensor, const Params& params, WeightStrides strides, Index outputs,
                    Index inputs) {
    const Index groups = params.groups;
    return {tensor.data,
            tensor.dtype,
            {groups, outputs / groups * strides.output},
            {outputs / groups, strides.output},
            {inputs / groups, strides.input},
            {params.rows.kernel, strides.row},
            {params.columns.kernel, strides.column}};
  }

  Index taps() const { return rows.size * columns.size; }
  Index channels() const { return groups.size * outputs.size; }

  // The weights of the adjoint convolution.
  Weights transposed() const { return {data, dtype, groups, inputs, outputs, rows, columns, !flipped}; }

  // Whether a block may cross from one group into the next.
  bool evenly_spaced() const { return outputs.size == 1 || groups.stride == outputs.size * outputs.stride; }

  Block block(Range channels, Range some_inputs) const {
    const Extent input{some_inputs.size(), inputs.stride};
    const Extent channel{channels.size(), outputs.size == 1 ? groups.stride : outputs.stride};
    const Index origin = channels.begin / outputs.size * groups.stride +
                         channels.begin % outputs.size * outputs.stride + some_inputs.begin * inputs.stride;
    if (inputs.stride < columns.stride)
      return {{data, dtype, rows, columns, input, channel, origin}, 1, input.size};
    return {{data, dtype, input, rows, columns, channel, origin}, taps(), 1};
  }

  PackingKey key(Index form, Index first_detail, Index second_detail) const {
    return {groups.size, groups.stride, outputs.size, outputs.stride, inputs.size, inputs.stride,
            rows.size,   rows.stride,   columns.size, columns.stride, flipped,     static_cast<Index>(dtype),
            form,        first_detail,  second_detail};
  }
};

// Reads blocks of weights for packing.
template <typename T>
class WeightTile {
 public:
  // One vector more than a panel, for the zeros that follow a group in mid-vector.
  static constexpr Index kPitch = (kMaxVectors + 1) * kLanes<T>;

  // `tile` holds kPitch elements for each input and tap.
  WeightTile(const Weights& weights, Range channels, Range inputs, T* tile)
      : weights_(weights), block_(weights.block(channels, inputs)), tile_(tile) {
    for (Index c = channels.begin, end; c < channels.end; c = end) {
      end = weights.evenly_spaced() ? channels.end
                                    : std::min(channels.end, round_up(c + 1, weights.outputs.size));
      read_tile(weights.block({c, end}, inputs).view, tile + c - channels.begin, kPitch);
    }
  }

  // One weight for each channel.
  const T* at(Index input, Index tap) const {
    if (weights_.flipped) tap = weights_.taps() - 1 - tap;
    return tile_ + (input * block_.input_step + tap * block_.tap_step) * kPitch;
  }

 private:
  const Weights& weights_;
  Weights::Block block_;
  T* tile_;
};

template <typename T>
class Panels {
 public:
  static constexpr Index kWidest = kMaxVectors * kLanes<T>;

  // Lanewise panels run across groups. The others stay within one.
  Panels(const Weights& weights, Pairing pairing)
      : pairing(pairing),
        inputs_(weights.inputs.size),
        outputs_(weights.outputs.size),
        section_(pairing == Pairing::kLanewise ? weights.channels() : outputs_),
        width_(Split::at_most(ceil_div(section_, kLanes<T>), kMaxVectors).longest() * kLanes<T>),
        per_section_(ceil_div(section_, width_)),
        count_(weights.channels() / section_ * per_section_) {}

  const Pairing pairing;

  Index count() const { return count_; }
  Index width() const { return width_; }
  Index vectors(Index panel) const { return ceil_div(channels(panel).size(), kLanes<T>); }
  bool fill_vectors() const { return section_ % kLanes<T> == 0; }

  // Whether each lane's inputs must first be moved into that lane.
  bool need_spreading() const { return pairing == Pairing::kLanewise && inputs_ * outputs_ > 1; }

  Range channels(Index panel) const {
    const Index section = panel / per_section_ * section_, first = panel % per_section_ * width_;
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

}  // namespace visionops::VISIONOPS_ISA
