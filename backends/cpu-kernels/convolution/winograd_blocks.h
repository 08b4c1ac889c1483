// A block of Winograd tiles: its pixels, and its input in the transformed domain.
#pragma once

#include "../common/patch.h"
#include "winograd_tiles.h"

namespace visionops::VISIONOPS_ISA {

// Blocks of cells are at least this tall, or most of the rows that they read would be shared with their
// neighbours.
constexpr Index kFewestCellRows = 2;

// Pointers to a square of an image's pixels. Those outside the image all point to `outside`.
template <typename T, int Side>
class Square {
 public:
  struct Axis {
    Index first, step, size;
  };

  ALWAYS_INLINE Square(const Patch<T>& patch, Index n, Axis rows, Axis columns, T* outside) {
    using V = Vec<Index>;
    const V elsewhere = splat<V>(reinterpret_cast<Index>(outside));
    const Index corner =
        reinterpret_cast<Index>(patch.data) + patch.offset(n, rows.first, columns.first) * kBytes;
    UNROLLED for (int j = 0; j < Side; j += kLanes<Index>) {
      const V steps = (iota<V>() + j) * columns.step;
      const V column = columns.first + steps;
      const V inside = (column >= 0) & (column < columns.size);
      V addresses = corner + steps * (patch.column_step * kBytes);
      UNROLLED for (int i = 0; i < Side; ++i, addresses += rows.step * patch.row_step * kBytes) {
        const bool row_inside = Range{0, rows.size}.contains(rows.first + i * rows.step);
        store(addresses_[i] + j, !row_inside ? elsewhere : inside ? addresses : elsewhere);
      }
    }
  }

  T* operator()(int i, int j) const { return reinterpret_cast<T*>(addresses_[i][j]); }

 private:
  static constexpr Index kBytes = sizeof(T);
  alignas(kVectorBytes) Index addresses_[Side][round_up(Side, kLanes<Index>)];
};

struct Tiling {
  TileAxis rows, columns;

  static std::optional<Tiling> of(const Slide& down, const Slide& across, int points) {
    const auto rows = TileAxis::of(down, points);
    const auto columns = TileAxis::of(across, points);
    if (!rows || !columns || rows->taps != columns->taps) return {};
    return Tiling{*rows, *columns};
  }

  // The points of one tile.
  int area() const { return rows.points * columns.points; }
  Index input_phases() const { return rows.slide.stride * columns.slide.stride; }
  Index output_phases() const { return rows.slide.input_dilation * columns.slide.input_dilation; }
  Index tiles_per_cell() const { return rows.slide.dilation * columns.slide.dilation; }

  // These take a box of cells, and keep its batch and channels.
  Block tiles(const Block& cells) const {
    return {cells.batch, rows.tiles(cells.rows), columns.tiles(cells.columns), cells.channels};
  }
  Block inputs(const Block& cells) const {
    return {cells.batch, rows.inputs(cells.rows), columns.inputs(cells.columns), cells.channels};
  }
  Block outputs(const Block& cells) const {
    return {cells.batch, rows.outputs(cells.rows), columns.outputs(cells.columns), cells.channels};
  }

  Block largest_input(const Grid& grid, Range channels) const {
    return {{0, grid.batch.longest()},
            Range{0, rows.input_span(grid.rows.longest())}.clipped(rows.slide.inputs),
            Range{0, columns.input_span(grid.columns.longest())}.clipped(columns.slide.inputs),
            channels};
  }
  Block largest_output(const Grid& grid, Range channels) const {
    return {{0, grid.batch.longest()},
            Range{0, grid.rows.longest() * rows.cell_size() * rows.slide.input_dilation}.clipped(
                rows.slide.outputs),
            Range{0, grid.columns.longest() * columns.cell_size() * columns.slide.input_dilation}.clipped(
                columns.slide.outputs),
            channels};
  }

  // The kernel's tap that a phase has at row i and column j, unless that is past the kernel's end.
  std::optional<Index> tap(int i, int j, Index input_phase, Index output_phase) const {
    const Slide &down = rows.slide, &across = columns.slide;
    const Index row = i * down.stride * down.input_dilation + input_phase / across.stride +
                      output_phase / across.input_dilation;
    const Index column = j * across.stride * across.input_dilation + input_phase % across.stride +
                         output_phase % across.input_dilation;
    if (row >= down.kernel || column >= across.kernel) return {};
    return row * across.kernel + column;
  }

  template <int Side, typename T>
  ALWAYS_INLINE Square<T, Side> output_square(const Patch<T>& patch, Index n, Index row, Index column,
                                              Index phase, T* outside) const {
    return {patch,
            n,
            {rows.output(row, phase / columns.slide.input_dilation), rows.output_step(), rows.slide.outputs},
            {columns.output(column, phase % columns.slide.input_dilation), columns.output_step(),
             columns.slide.outputs},
            outside};
  }

  // Calls body(tile, n, row, column) with each tile's number in the block and its first grid point.
  template <typename Body>
  ALWAYS_INLINE void for_each_tile(const Block& cells, const Body& body) const {
    const Block all = tiles(cells);
    Index tile = 0;
    for (Index n = all.batch.begin; n < all.batch.end; ++n) {
      for (Index i = all.rows.begin; i < all.rows.end; ++i) {
        const Index row = rows.first_point(i);
        for (Index j = all.columns.begin; j < all.columns.end; ++j) {
          body(tile, n, row, columns.first_point(j));
          ++tile;
        }
      }
    }
  }
};

// A matrix for each of a tile's points. Their distance is an odd number of cache lines, so that the points of
// one tile fall into different cache sets.
template <typename T>
struct PointMatrices {
  Index pitch, distance;

  PointMatrices(Index rows, Index pitch)
      : pitch(pitch), distance((ceil_div(rows * pitch, kLine) | 1) * kLine) {}

 private:
  static constexpr Index kLine = kCacheLine / sizeof(T);
};

// Fills a row for each tile with `channels` channels of each input phase, and up to a vector of waste.
// `zeros` holds that many channels.
template <typename V, int Points, typename T>
void transform_input(const Tiling& tiling, const Block& cells, const Patch<T>& input, Index channels,
                     T* zeros, PointMatrices<T> layout, T* transformed) {
  const TileAxis &rows = tiling.rows, &columns = tiling.columns;
  assert(rows.points == Points && channels > 0);
  assert((tiling.input_phases() - 1) * channels + round_up(channels, kLanesOf<V>) <= layout.pitch);
  tiling.for_each_tile(cells, [&](Index tile, Index n, Index row, Index column) {
    T* to = transformed + tile * layout.pitch;
    for (Index down = 0; down < rows.slide.stride; ++down) {
      for (Index across = 0; across < columns.slide.stride; ++across, to += channels) {
        const Square<T, Points> from(
            input, n, {rows.input(row, down), rows.input_step(), rows.slide.inputs},
            {columns.input(column, across), columns.input_step(), columns.slide.inputs}, zeros);
        for (Index c = 0; c < channels; c += kLanesOf<V>) {
          transform_square(
              Transforms<V, Points>::input, [&](int i, int j) { return load<V>(from(i, j) + c); },
              [&](int i, int j, V value) { store(to + (i * Points + j) * layout.distance + c, value); });
        }
      }
    }
  });
}

template <typename V>
auto input_transform(const Tiling& tiling) {
  return tiling.rows.points == 4 ? transform_input<V, 4, Element<V>> : transform_input<V, 6, Element<V>>;
}

}  // namespace visionops::VISIONOPS_ISA
