// Winograd's minimal filtering (Lavin and Gray, 2015): where its tiles lie, and its three transforms.
#pragma once

#include <optional>

#include "../common/load_store.h"
#include "slide.h"

namespace visionops::VISIONOPS_ISA {

// One axis as a convolution of stride 1 with `taps` taps, on a grid. A stride becomes phases of the input,
// which act as more input channels, and an input dilation becomes phases of the output. Under a dilation,
// that many tiles interleave in one cell of the grid.
struct TileAxis {
  Slide slide;
  Index points, taps, tile_outputs;
  Index grid_begin, grid_size;

  static std::optional<TileAxis> of(const Slide& slide, int points) {
    // A cell has the square of this many tiles, and a block is at least one cell.
    constexpr Index kMostInterleaved = 4;
    const Index phases = slide.stride * slide.input_dilation;
    const Index taps = ceil_div(slide.kernel, phases);
    if (taps < 2 || taps >= points || slide.dilation > (phases > 1 ? 1 : kMostInterleaved)) return {};
    if (slide.input_dilation == 1) return TileAxis{slide, points, taps, points - taps + 1, 0, slide.outputs};
    const Index begin = ceil_div(-slide.padding, slide.input_dilation);
    const Index end = ceil_div(slide.outputs - 1 - slide.padding, slide.input_dilation) + 1;
    return TileAxis{slide, points, taps, points - taps + 1, begin, end - begin};
  }

  Index cell_size() const { return tile_outputs * slide.dilation; }
  Index cells() const { return ceil_div(grid_size, cell_size()); }

  Range tiles(Range cells) const {
    const Index last = cells.end - 1;
    return {cells.begin * slide.dilation,
            last * slide.dilation + std::min(slide.dilation, grid_size - last * cell_size())};
  }

  Index first_point(Index tile) const {
    return grid_begin + tile / slide.dilation * cell_size() + tile % slide.dilation;
  }

  // The pixels of a grid point, and the distances between those of a tile.
  Index input(Index point, Index phase) const {
    return slide.input_dilation > 1 ? point : point * slide.stride + phase - slide.padding;
  }
  Index output(Index point, Index phase) const {
    return slide.input_dilation > 1 ? point * slide.input_dilation - phase + slide.padding : point;
  }
  Index input_step() const { return slide.stride * slide.dilation; }
  Index output_step() const { return slide.input_dilation * slide.dilation; }

  // The tile that computes an output reads tile_inputs() pixels from this one on, a dilation apart.
  Index first_input_for(Index output) const {
    const Index point =
        slide.input_dilation > 1 ? ceil_div(output - slide.padding, slide.input_dilation) : output;
    const Index on_grid = point - grid_begin;
    return input(first_point(on_grid / cell_size() * slide.dilation + on_grid % slide.dilation), 0);
  }
  Index tile_inputs() const { return points * slide.stride; }

  Range outputs(Range cells) const {
    const auto first = [&](Index cell) {
      return output(grid_begin + cell * cell_size(), slide.input_dilation - 1);
    };
    return Range{first(cells.begin), first(cells.end)}.clipped(slide.outputs);
  }

  Range inputs(Range cells) const {
    const Index first = input(grid_begin + cells.begin * cell_size(), 0);
    return Range{first, first + input_span(cells.size())}.clipped(slide.inputs);
  }
  Index input_span(Index cells) const { return (cells * tile_outputs + taps - 1) * input_step(); }
};

// The transforms along one axis, for the points 0, ±a, ±b and infinity, or with 4 points 0, ±1 and infinity.
// These a and b give a fraction of the rounding error of the usual 1 and 2, and their powers are exact.
template <typename V, int Points>
struct Transforms {
  using T = Element<V>;
  static constexpr T a = Points == 6 ? 0.625 : 1;
  static constexpr T b = 1.5;
  static constexpr T aa = a * a;
  static constexpr T bb = b * b;

  // Row i holds the coefficients of the polynomial that vanishes at every finite point but the i-th.
  ALWAYS_INLINE static void input(const V (&d)[Points], V (&t)[Points]) {
    if constexpr (Points == 4) {
      t[0] = d[2] - d[0];
      t[1] = d[2] + d[1];
      t[2] = d[2] - d[1];
      t[3] = d[3] - d[1];
    } else {
      const V even_a = mul_add(-bb, d[2], d[4]);
      const V odd_a = mul_add(-bb, d[1], d[3]);
      const V even_b = mul_add(-aa, d[2], d[4]);
      const V odd_b = mul_add(-aa, d[1], d[3]);
      t[0] = mul_add(aa * bb, d[0], mul_add(-aa - bb, d[2], d[4]));
      t[1] = mul_add(a, odd_a, even_a);
      t[2] = mul_add(-a, odd_a, even_a);
      t[3] = mul_add(b, odd_b, even_b);
      t[4] = mul_add(-b, odd_b, even_b);
      t[5] = mul_add(aa * bb, d[1], mul_add(-aa - bb, d[3], d[5]));
    }
  }

  // Evaluates the taps' polynomial at each point.
  template <int Taps>
  ALWAYS_INLINE static void evaluate(const V (&g)[Taps], V (&u)[Points]) {
    u[0] = g[0];
    u[Points - 1] = g[Taps - 1];
    UNROLLED for (int pair = 0; pair < Points / 2 - 1; ++pair) {
      V even = g[0];
      V odd = g[1] * power(pair, 1);
      UNROLLED for (int k = 2; k < Taps; ++k) {
        V& sum = k % 2 ? odd : even;
        sum = mul_add(power(pair, k), g[k], sum);
      }
      u[2 * pair + 1] = even + odd;
      u[2 * pair + 2] = even - odd;
    }
  }

  // The adjoint of `evaluate`.
  template <int Outputs>
  ALWAYS_INLINE static void combine(const V (&m)[Points], V (&y)[Outputs]) {
    UNROLLED for (int pair = 0; pair < Points / 2 - 1; ++pair) {
      const V sum = m[2 * pair + 1] + m[2 * pair + 2];
      const V difference = m[2 * pair + 1] - m[2 * pair + 2];
      y[0] = (pair ? y[0] : m[0]) + sum;
      UNROLLED for (int k = 1; k < Outputs; ++k) {
        const V term = k % 2 ? difference : sum;
        y[k] = pair ? mul_add(power(pair, k), term, y[k]) : term * power(pair, k);
      }
    }
    y[Outputs - 1] += m[Points - 1];
  }

  // One over the value that `input`'s row has at its own point.
  static constexpr T scale(int point) {
    if (point == Points - 1) return 1;
    if (Points == 4) return point == 0 ? -1 : 0.5;
    return 1 / (point == 0 ? aa * bb : point <= 2 ? 2 * aa * (aa - bb) : 2 * bb * (bb - aa));
  }

 private:
  static constexpr T power(int pair, int exponent) {
    T result = 1;
    UNROLLED for (int i = 0; i < exponent; ++i) result *= pair ? b : a;
    return result;
  }
};

// Applies a transform along both axes, from get(row, column) to put(row, column, value).
template <int From, int To, typename V, typename Get, typename Put>
ALWAYS_INLINE void transform_square(void (&transform)(const V (&)[From], V (&)[To]), const Get& get,
                                    const Put& put) {
  V halfway[From][To];
  UNROLLED_NATIVELY for (int i = 0; i < From; ++i) {
    V row[From];
    UNROLLED for (int j = 0; j < From; ++j) row[j] = get(i, j);
    transform(row, halfway[i]);
  }
  UNROLLED_NATIVELY for (int j = 0; j < To; ++j) {
    V column[From], result[To];
    UNROLLED for (int i = 0; i < From; ++i) column[i] = halfway[i][j];
    transform(column, result);
    UNROLLED for (int i = 0; i < To; ++i) put(i, j, result[i]);
  }
}

// Calls body<Points, Taps>() for the tile that the axis has.
template <typename Body>
void with_tile_shape(const TileAxis& axis, const Body& body) {
  switch (axis.points * 10 + axis.taps) {
    case 42:
      return body.template operator()<4, 2>();
    case 43:
      return body.template operator()<4, 3>();
    case 62:
      return body.template operator()<6, 2>();
    case 63:
      return body.template operator()<6, 3>();
    case 64:
      return body.template operator()<6, 4>();
    case 65:
      return body.template operator()<6, 5>();
  }
}

}  // namespace visionops::VISIONOPS_ISA
