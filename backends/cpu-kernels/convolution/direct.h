// Direct convolution, plain or transposed. A block of the output has its pixels sorted into regions by the
// taps that they use, and passes by each of its panels of weights.
#pragma once

#include <optional>

#include "convolution.h"
#include "depthwise.h"
#include "indirection.h"
#include "lane_gather.h"

namespace visionops::VISIONOPS_ISA {

// Here a block's channels count panels, except in the blocks that `input_of` gives.
template <typename T>
class DirectConvolution {
 public:
  // `copies` says that a panel's input or output passes through a tile, and so should be narrow.
  static Panels<T> panels_for(const Convolution& problem, Pairing pairing, bool copies) {
    if (copies || !is_depthwise(problem)) return {problem.weights, pairing};
    return {problem.weights, pairing, DepthwiseFilter::most_channels(problem.weights.taps())};
  }

  // Packs the weights. No block will have more pixels along any axis than `largest`.
  DirectConvolution(Host& host, const Convolution& problem, const Panels<T>& panels, const Block& largest)
      : rows_(problem.rows), columns_(problem.columns), panels_(panels) {
    if (is_depthwise(problem)) {
      depthwise_.emplace(host, problem.weights, rows_, columns_, problem.bias);
    } else {
      by_gemm_.emplace(host, problem, panels, largest, largest_input(largest).pixels());
    }
  }

  Block input_of(const Block& block) const {
    return {block.batch, rows_.reach(block.rows), columns_.reach(block.columns),
            panels_.input_channels(block.channels)};
  }

  // It has no channels.
  Block largest_input(const Block& largest) const {
    return {largest.batch,
            rows_.longest_reach(largest.rows.size()),
            columns_.longest_reach(largest.columns.size()),
            {}};
  }

  // `input` holds input_of(block). `output` has the methods of a Sink.
  template <typename Output>
  void compute(Block block, const Patch<T>& input, const Output& output, int worker) const {
    const Range own_panels = block.channels;
    const Block reach = input_of(block);
    std::span<const Indirection> regions;
    for (Index panel = own_panels.begin; panel < own_panels.end; ++panel) {
      block.channels = panels_.channels(panel);
      const Patch<T> to = output.open(block, worker);
      const Finish<T> finish = output.finish(block.channels);
      if (by_gemm_) {
        const auto& [filter, lane_gather, indirection] = *by_gemm_;
        const Patch<T> from = lane_gather.for_panel(input, reach, panel, worker);
        if (regions.empty()) regions = indirection.of(block, from, to, worker);
        filter.apply(panel, regions, from.data, lane_gather.input_step(), to.data, finish);
      } else if constexpr (std::is_same_v<T, float>) {
        Patch<T> from = input;
        from.data += block.channels.begin - reach.channels.begin;
        depthwise_->apply(block, from, to, finish);
      }
      output.close(block, worker);
    }
  }

 private:
  struct ByGemm {
    ByGemm(Host& host, const Convolution& problem, const Panels<T>& panels, const Block& largest,
           Index most_inputs)
        : filter(host, problem.weights, panels, problem.bias,
                 problem.rows.most_taps() * problem.columns.most_taps()),
          lane_gather(host, problem.weights, panels, most_inputs),
          indirection(host, problem.rows, problem.columns, largest) {}

    Filter<T> filter;
    LaneGather<T> lane_gather;
    IndirectionBuffer indirection;
  };

  static bool is_depthwise(const Convolution& problem) {
    return std::is_same_v<T, float> && DepthwiseFilter::suits(problem.weights, problem.rows, problem.columns);
  }

  const Slide &rows_, &columns_;
  const Panels<T>& panels_;
  // It has one of the two.
  std::optional<DepthwiseFilter> depthwise_;
  std::optional<ByGemm> by_gemm_;
};

}  // namespace visionops::VISIONOPS_ISA
