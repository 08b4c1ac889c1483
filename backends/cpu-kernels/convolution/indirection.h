// The indirection buffer: for each output pixel of a block, where its window begins and where its result
// goes. Pixels are sorted into regions that use the same taps, so padding is never read.
#pragma once

#include "../common/patch.h"
#include "filter.h"
#include "slide.h"

namespace visionops::VISIONOPS_ISA {

// One output pixel, and the input pixels that its taps land on, which are Slide::gap apart.
struct OutputPixel {
  Index image, row, column;
  Index first_input_row, row_taps;
  Index first_input_column, column_taps;
};

// Each worker has its own.
class IndirectionBuffer {
 public:
  // No block will be larger than `largest`.
  IndirectionBuffer(Host& host, const Slide& rows, const Slide& columns, const Block& largest)
      : rows_(rows),
        columns_(columns),
        capacity_(largest.pixels()),
        runs_(host, largest.rows.size() + largest.columns.size()),
        regions_(host, largest.rows.size() * largest.columns.size()),
        offsets_(host, 2 * capacity_) {}

  // Of the pixels of `block` for which wanted(OutputPixel) holds.
  template <typename T, typename Wanted>
  std::span<const Indirection> of(const Block& block, const Patch<T>& input, const Patch<T>& output,
                                  int worker, const Wanted& wanted) const {
    assert(block.pixels() <= capacity_);
    const auto row_runs = rows_.runs_by_output(block.rows, runs_[worker]);
    const auto column_runs = columns_.runs_by_output(block.columns, runs_[worker] + row_runs.size());
    Indirection* regions = regions_[worker];
    Index* input_offsets = offsets_[worker];
    Index* output_offsets = input_offsets + block.pixels();
    std::size_t count = 0;
    for (const Slide::Run& down : row_runs) {
      for (const Slide::Run& across : column_runs) {
        const Index pixels =
            fill(block.batch, down, across, input, output, wanted, input_offsets, output_offsets);
        if (pixels == 0) continue;
        const Index row_step = down.taps > 1 ? rows_.gap * input.row_step : 0;
        regions[count++] = {.input_offsets = input_offsets,
                            .output_offsets = output_offsets,
                            .pixels = pixels,
                            .first_tap = down.first_tap * columns_.kernel + across.first_tap,
                            .rows = {down.taps, row_step, rows_.tap_step * columns_.kernel},
                            .columns = {across.taps, columns_.gap * input.column_step, columns_.tap_step}};
        input_offsets += pixels;
        output_offsets += pixels;
      }
    }
    return {regions, count};
  }

  template <typename T>
  std::span<const Indirection> of(const Block& block, const Patch<T>& input, const Patch<T>& output,
                                  int worker) const {
    return of(block, input, output, worker, [](const OutputPixel&) { return true; });
  }

 private:
  // One region. Gives its number of pixels. The arguments are copies, which the stores cannot alias.
  template <typename T, typename Wanted>
  Index fill(Range batch, Slide::Run down, Slide::Run across, Patch<T> input, Patch<T> output,
             const Wanted& wanted, Index* input_offsets, Index* output_offsets) const {
    const bool reads = down.taps > 0 && across.taps > 0;
    const Index stride = columns_.stride;
    const Index input_dilation = columns_.input_dilation;
    Index pixels = 0;
    for (Index n = batch.begin; n < batch.end; ++n) {
      for (Index i = 0; i < down.outputs; ++i) {
        const Index row = down.first_output + i * rows_.input_dilation;
        const Index input_row = down.first_input + i * rows_.stride;
        for (Index j = 0; j < across.outputs; ++j) {
          const Index column = across.first_output + j * input_dilation;
          const Index input_column = across.first_input + j * stride;
          if (!wanted(OutputPixel{n, row, column, input_row, down.taps, input_column, across.taps})) continue;
          input_offsets[pixels] = reads ? input.offset(n, input_row, input_column) : 0;
          output_offsets[pixels] = output.offset(n, row, column);
          ++pixels;
        }
      }
    }
    return pixels;
  }

  const Slide &rows_, &columns_;
  Index capacity_;
  PerWorker<Slide::Run> runs_;
  PerWorker<Indirection> regions_;
  PerWorker<Index> offsets_;
};

}  // namespace visionops::VISIONOPS_ISA
