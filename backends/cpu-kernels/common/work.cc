#include "work.h"

#include <cstring>

namespace visionops::VISIONOPS_ISA {

namespace {

// Narrower strips would waste cache lines of a planar image.
constexpr Index kNarrowestStrip = 256;
// Far more work than a task costs to start.
constexpr Index kClearedBytes = 256 << 10;

}  // namespace

Grid Grid::of(Index batch, Index height, Index width, Index channels, Index pixels, Index min_rows) {
  assert(height > 0 && width > 0 && min_rows > 0);
  const Index min_columns = std::min(kNarrowestStrip, pixels);
  const Split columns = Split::at_most(width, std::max(pixels / std::min(min_rows, height), min_columns));
  const Split rows = Split::at_most(height, pixels / columns.longest());
  return {Split::at_most(batch, pixels / (height * width)), rows, columns, {channels}};
}

void Grid::balance(int threads, double pixel_overhead, double channel_overhead) {
  const auto finish_time = [&](const Grid& grid) {
    return ceil_div(grid.tasks(), threads) * (grid.most_pixels() + pixel_overhead) *
           (grid.channels.longest() + channel_overhead);
  };

  const Grid start = *this;
  const Index most_parts = std::min(channels.size, channels.parts + threads - 1);
  for (Index parts = start.channels.parts; parts <= most_parts; ++parts) {
    Grid grid = start;
    grid.channels.parts = parts;
    if (finish_time(grid) < finish_time(*this)) *this = grid;
    const Index blocks = ceil_div(round_up(grid.tasks(), threads), parts);
    for (Split* axis : {&grid.batch, &grid.rows, &grid.columns}) {
      axis->parts = std::min(axis->size, ceil_div(blocks, grid.blocks() / axis->parts));
    }
    if (finish_time(grid) < finish_time(*this)) *this = grid;
  }
}

void clear_unless_accumulating(Host& host, const Tensor& output) {
  assert(output.is_dense());
  if (!output || output.accumulate) return;
  const Split bytes = Split::at_most(output.bytes(), kClearedBytes);
  parallel(host, bytes.parts, [&](Index part, int) {
    std::memset(static_cast<std::byte*>(output.data) + bytes[part].begin, 0, bytes[part].size());
  });
}

}  // namespace visionops::VISIONOPS_ISA
