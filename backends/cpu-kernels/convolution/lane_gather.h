// Narrow groups fill a vector with several groups' outputs. This gives each lane its own group's inputs, once
// a pixel and not once a tap, so that the lanewise product can treat them as further taps.
#pragma once

#include "../common/patch.h"
#include "weights.h"

namespace visionops::VISIONOPS_ISA {

template <typename T>
class LaneGather {
 public:
  LaneGather(Host& host, const Weights& weights, const Panels<T>& panels, Index pixels)
      : panels_(panels),
        inputs_(weights.inputs.size),
        outputs_(weights.outputs.size),
        tiles_(host, panels.need_lane_gather() ? pixels * inputs_ * panels.width() : 0) {}

  // From one input of a group to the next, in a patch from `for_panel`.
  Index input_step() const { return panels_.pairing == Pairing::kLanewise ? panels_.width() : 1; }

  // A panel's left operand, from the patch that holds `block`. Only `data` differs from panel to panel.
  Patch<T> for_panel(Patch<T> patch, const Block& block, Index panel, int worker) const {
    const Range inputs = panels_.input_channels({panel, panel + 1});
    patch.data += inputs.begin - block.channels.begin;
    if (!panels_.need_lane_gather()) return patch;

    const Range channels = panels_.channels(panel);
    const Index pitch = inputs_ * panels_.width();
    const Index vectors = panels_.vectors(panel);
    assert(vectors <= kMaxNrVectors);
    Lookup lookups[kMaxNrVectors];
    for (Index v = 0; v < vectors; ++v)
      lookups[v] = lookup(channels.begin + v * N, channels.end, inputs.begin);
    T* to = tiles_[worker];
    for (Index n = block.batch.begin; n < block.batch.end; ++n) {
      for (Index row = block.rows.begin; row < block.rows.end; ++row) {
        const T* from = patch.data + patch.offset(n, row, block.columns.begin);
        for (Index left = block.columns.size(); left > 0; --left) {
          for (Index v = 0; v < vectors; ++v) gather(from + lookups[v].first, lookups[v], to + v * N);
          from += patch.column_step;
          to += pitch;
        }
      }
    }
    return Patch<T>::holding(block, tiles_[worker], pitch);
  }

 private:
  static constexpr int N = kLanes<T>;
  using V = Vec<T>;
  using Lanes = Vec<Signed<T>>;

  // For a vector of outputs: lane l of input i is channel `first + lanes[l] + i`, of `span` from `first` on.
  struct Lookup {
    Lanes lanes;
    Index first, span;
  };

  Lookup lookup(Index output, Index end, Index first_input) const {
    Lanes lanes;
    for (int lane = 0; lane < N; ++lane)
      lanes[lane] = (std::min(output + lane, end - 1) / outputs_ - output / outputs_) * inputs_;
    return {lanes, output / outputs_ * inputs_ - first_input, lanes[N - 1] + inputs_};
  }

  ALWAYS_INLINE void gather(const T* from, const Lookup& lookup, T* to) const {
    const V nearest = load<V>(from);
    Lanes lanes = lookup.lanes;
    for (Index i = 0; i < inputs_; ++i) {
      V values = permute(nearest, lanes & (N - 1));
      for (Signed<T> c = N; c < lookup.span; c += N)
        values = lanes >= c ? permute(load<V>(from + c), lanes & (N - 1)) : values;
      store(to, values);
      lanes += 1;
      to += panels_.width();
    }
  }

  const Panels<T>& panels_;
  Index inputs_, outputs_;
  PerWorker<T> tiles_;
};

}  // namespace visionops::VISIONOPS_ISA
