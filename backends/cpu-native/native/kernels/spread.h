// Narrow groups fill a vector with several groups' outputs. This gives each lane its own group's inputs, once
// a pixel and not once a tap, so that the lanewise product can treat them as further taps.
#pragma once

#include "patch.h"
#include "weights.h"

namespace visionops::VISIONOPS_ISA {

template <typename T>
class Spreader {
 public:
  Spreader(Host& host, const Weights& weights, const Panels<T>& panels, Index pixels)
      : panels_(panels),
        inputs_(weights.inputs.size),
        outputs_(weights.outputs.size),
        tiles_(host, panels.need_spreading() ? pixels * inputs_ * panels.width() : 0) {}

  // From one input of a group to the next, in a patch from `for_panel`.
  Index input_step() const { return panels_.pairing == Pairing::kLanewise ? panels_.width() : 1; }

  // A panel's left operand, from the patch that holds `box`. Only `data` differs from panel to panel.
  Patch<T> for_panel(Patch<T> patch, const Box& box, Index panel, int worker) const {
    const Range inputs = panels_.input_channels({panel, panel + 1});
    patch.data += inputs.begin - box.channels.begin;
    if (!panels_.need_spreading()) return patch;

    const Range channels = panels_.channels(panel);
    const Index pitch = inputs_ * panels_.width();
    for (Index first = channels.begin; first < channels.end; first += N) {
      Lanes lanes;
      for (int lane = 0; lane < N; ++lane) {
        lanes[lane] = (std::min(first + lane, channels.end - 1) / outputs_ - first / outputs_) * inputs_;
      }
      const T* from = patch.data + first / outputs_ * inputs_ - inputs.begin;
      T* to = tiles_[worker] + first - channels.begin;
      for (Index n = box.batch.begin; n < box.batch.end; ++n) {
        for (Index row = box.rows.begin; row < box.rows.end; ++row, to += box.columns.size() * pitch) {
          spread_row(from + patch.offset(n, row, box.columns.begin), {box.columns.size(), patch.column_step},
                     lanes, to);
        }
      }
    }
    return Patch<T>::holding(box, tiles_[worker], pitch);
  }

 private:
  static constexpr int N = kLanes<T>;
  using V = Vec<T>;
  using Lanes = Vec<Signed<T>>;

  // Lane l of input i comes from channel first_inputs[l] + i.
  void spread_row(const T* from, Extent pixels, Lanes first_inputs, T* to) const {
    const Index width = panels_.width(), pitch = inputs_ * width, span = first_inputs[N - 1] + inputs_;
    for (Signed<T> i = 0; i < inputs_; ++i, to += width) {
      const Lanes lanes = first_inputs + i;
      for (Index p = 0; p < pixels.size; ++p) {
        const T* pixel = from + p * pixels.stride;
        V values = permute(load<V>(pixel), lanes & (N - 1));
        for (Signed<T> c = N; c < span; c += N)
          values = lanes >= c ? permute(load<V>(pixel + c), lanes & (N - 1)) : values;
        store(to + p * pitch, values);
      }
    }
  }

  const Panels<T>& panels_;
  Index inputs_, outputs_;
  PerWorker<T> tiles_;
};

}  // namespace visionops::VISIONOPS_ISA
