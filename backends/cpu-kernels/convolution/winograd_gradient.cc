// The weights' gradient by Winograd's method: each step of the convolution in reverse. At every point of the
// tile, the GEMM sums transformed x times transformed dy over all tiles.
#include "../gemm/split_k.h"
#include "convolution.h"
#include "winograd_blocks.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A piece's sums stream through the cache once for each block of tiles, so it can be larger than L2.
constexpr Index kPieceBytes = 1200 << 10, kBlockTiles = 80;

template <typename T, int Points, int Taps>
class WinogradGradient {
 public:
  WinogradGradient(Host& host, const WeightGradient& problem, const Tiling& tiling)
      : host_(host),
        problem_(problem),
        tiling_(tiling),
        panels_(problem.weights, Pairing::kBroadcast),
        pieces_(
            Pieces::of(problem.weights, panels_, kPieceBytes / sizeof(T) / (kArea * tiling.input_phases()))),
        most_inputs_(pieces_.inputs.longest()),
        sums_(most_inputs_ * tiling.input_phases(), panels_.width()) {}

  void run() const {
    const Index width = panels_.width(), phases = tiling_.input_phases();
    const Grid grid = Grid::of(problem_.dy.batch.size, tiling_.rows.cells(), tiling_.columns.cells(), 1,
                               std::max<Index>(kBlockTiles / tiling_.tiles_per_cell(), 1), 2);
    const Index most_tiles = grid.most_pixels() * tiling_.tiles_per_cell(),
                fetches = grid.tasks() * pieces_.count();
    const Source<T> x(host_, problem_.input, tiling_.largest_input(grid, {0, most_inputs_}), fetches);
    const Source<T> dy(host_, problem_.dy, tiling_.largest_output(grid, {0, width}),
                       fetches * pieces_.panels.longest());
    const PointMatrices<T> a(most_tiles,
                             pitch_for<T>(most_inputs_ * (phases - 1) + round_up(most_inputs_, N))),
        b(most_tiles, width);
    const PerWorker<T> xs(host_, kArea * a.distance), dys(host_, kArea * b.distance);
    const PerWorker<T> taps(host_, most_inputs_ * problem_.weights.taps() * width);
    const Index most_channels = std::max(round_up(most_inputs_, N), width);
    const PerWorker<T> zeros(host_, most_channels);
    const PerWorker<Index> offsets(host_, 2 * most_inputs_ * phases);

    const auto add = [&](Index piece, Index task, T* sums, int worker) {
      const Range own_panels = pieces_.panels_of(piece), inputs = pieces_.inputs_of(piece);
      const Index rows = inputs.size() * phases, group = panels_.input_channels(own_panels).begin;
      Index *a_rows = offsets[worker], *c_rows = a_rows + rows;
      for (Index row = 0; row < rows; ++row) a_rows[row] = row, c_rows[row] = row * width;
      std::fill_n(zeros[worker], most_channels, T{});
      Block cells = grid[task];
      cells.channels = {group + inputs.begin, group + inputs.end};
      transform_input<V, Points>(tiling_, cells, x.fetch(tiling_.inputs(cells), worker), inputs.size(),
                                 zeros[worker], a, xs[worker]);

      const Index tiles = tiling_.tiles(cells).pixels();
      for (Index panel = own_panels.begin; panel < own_panels.end; ++panel) {
        cells.channels = panels_.channels(panel);
        transform_dy(cells, dy.fetch(tiling_.outputs(cells), worker), zeros[worker], b, dys[worker]);
        for (int point = 0; point < kArea; ++point, sums += sums_.distance) {
          auto prefetcher = Prefetcher::over(sums + sums_.distance, sums_.distance * sizeof(T), rows * tiles);
          gemm<T>(Pairing::kBroadcast,
                  {.a = xs[worker] + point * a.distance,
                   .a_rows = a_rows,
                   .b = dys[worker] + point * b.distance,
                   .c = sums,
                   .c_rows = c_rows,
                   .rows = rows,
                   .vectors = panels_.vectors(panel),
                   .loops = {Loop{tiles, a.pitch, b.pitch}},
                   .accumulate = true},
                  prefetcher);
        }
      }
    };

    const auto finish = [&](Index piece, const T* sums, int worker) {
      const Range own_panels = pieces_.panels_of(piece), inputs = pieces_.inputs_of(piece);
      for (Index panel = own_panels.begin; panel < own_panels.end; ++panel, sums += kArea * sums_.distance) {
        const Weights::Slice slice = problem_.weights.slice(panels_.channels(panel), inputs);
        transform_sums(sums, inputs.size(), slice, taps[worker]);
        write_tile(taps[worker], width, {slice.view, problem_.accumulate});
      }
    };

    SplitK<T>(host_, pieces_.count(), pieces_.panels.longest() * kArea * sums_.distance, grid.tasks())
        .run(add, finish);
  }

 private:
  static constexpr int N = kLanes<T>, kArea = Points * Points, kOutputs = Points - Taps + 1;
  using V = Vec<T>;
  using Rules = Transforms<V, Points>;

  void transform_dy(const Block& cells, const Patch<T>& dy, T* zeros, PointMatrices<T> layout,
                    T* transformed) const {
    const Index channels = cells.channels.size();
    tiling_.for_each_tile(cells, [&](Index tile, Index n, Index row, Index column) {
      const auto from = tiling_.output_square<kOutputs>(dy, n, row, column, 0, zeros);
      T* to = transformed + tile * layout.pitch;
      for (Index c = 0; c < channels; c += N) {
        transform_square(
            Rules::template evaluate<kOutputs>, [&](int i, int j) { return load<V>(from(i, j) + c); },
            [&](int i, int j, V value) { store(to + (i * Points + j) * layout.distance + c, value); });
      }
    });
  }

  void transform_sums(const T* sums, Index inputs, const Weights::Slice& slice, T* tile) const {
    const Index width = panels_.width();
    for (Index phase = 0; phase < tiling_.input_phases(); ++phase) {
      std::optional<Index> taps[Taps][Taps];
      for (int i = 0; i < Taps * Taps; ++i)
        taps[i / Taps][i % Taps] = tiling_.tap(i / Taps, i % Taps, phase, 0);
      for (Index input = 0; input < inputs; ++input, sums += width) {
        for (Index c = 0; c < slice.view.channels.size; c += N) {
          transform_square(
              Rules::template combine<Taps>,
              [&](int i, int j) {
                return load<V>(sums + (i * Points + j) * sums_.distance + c) *
                       (Rules::scale(i) * Rules::scale(j));
              },
              [&](int i, int j, V value) {
                if (taps[i][j])
                  store(tile + (input * slice.input_step + *taps[i][j] * slice.tap_step) * width + c, value);
              });
        }
      }
    }
  }

  Host& host_;
  const WeightGradient& problem_;
  Tiling tiling_;
  Panels<T> panels_;
  Pieces pieces_;
  Index most_inputs_;
  // One panel's, with a row for each input of each phase.
  PointMatrices<T> sums_;
};

}  // namespace

template <typename T>
void differentiate_weights_by_winograd(Host& host, const WeightGradient& problem, int points) {
  const Tiling tiling = *Tiling::of(problem.rows, problem.columns, points);
  with_tile_shape(tiling.rows, [&]<int Points, int Taps>() {
    WinogradGradient<T, Points, Taps>(host, problem, tiling).run();
  });
}

template void differentiate_weights_by_winograd<float>(Host&, const WeightGradient&, int);
template void differentiate_weights_by_winograd<double>(Host&, const WeightGradient&, int);

}  // namespace visionops::VISIONOPS_ISA
