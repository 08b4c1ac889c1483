// The weights' gradient by Winograd's method: each step of the convolution in reverse. At every point of the
// tile, the GEMM sums transformed x times transformed dy over all tiles.
#include <atomic>

#include "../gemm/split_k.h"
#include "convolution.h"
#include "winograd_guards.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A piece's sums stream through the cache once for each block of tiles, so it can be larger than L2.
constexpr Index kPieceBytes = 1200 << 10;
// The K of each GEMM: long enough to pay for adding to the sums, with the transformed block still in L2.
constexpr Index kBlockTiles = 80;

template <typename T>
class WinogradGradient {
 public:
  WinogradGradient(Host& host, const WeightGradient& problem, const Tiling& tiling)
      : host_(host),
        problem_(problem),
        tiling_(tiling),
        panels_(problem.weights, Pairing::kBroadcast),
        pieces_(Pieces::of(problem.weights, panels_,
                           kPieceBytes / sizeof(T) / (tiling_.area() * tiling.input_phases()))),
        most_inputs_(pieces_.inputs.longest()),
        sums_(most_inputs_ * tiling.input_phases(), panels_.width()) {
    assert(tiling.output_phases() == 1);
  }

  void run() const {
    const Index width = panels_.width();
    const Index phases = tiling_.input_phases();
    const Grid grid = Grid::of(problem_.dy.batch.size, tiling_.rows.cells(), tiling_.columns.cells(), 1,
                               std::max<Index>(kBlockTiles / tiling_.tiles_per_cell(), 1), kFewestCellRows);
    const Index most_tiles = grid.most_pixels() * tiling_.tiles_per_cell();
    const Index fetches = grid.tasks() * pieces_.count();
    const Source<T> x(host_, problem_.input, tiling_.largest_input(grid, {0, most_inputs_}), fetches);
    const Source<T> dy(host_, problem_.dy, tiling_.largest_output(grid, {0, width}),
                       fetches * pieces_.panels.longest());
    const PointMatrices<T> a(most_tiles,
                             pitch_for<T>(most_inputs_ * (phases - 1) + round_up(most_inputs_, N)));
    const PointMatrices<T> b(most_tiles, width);
    const PerWorker<T> xs(host_, tiling_.area() * a.distance), dys(host_, tiling_.area() * b.distance);
    const PerWorker<T> taps(host_, most_inputs_ * problem_.weights.taps() * width);
    const Index most_channels = std::max(round_up(most_inputs_, N), width);
    const PerWorker<T> zeros(host_, most_channels);
    const PerWorker<Index> offsets(host_, 2 * most_inputs_ * phases);

    const auto add = [&](Index piece, Index task, T* sums, int worker) {
      const Range own_panels = pieces_.panels_of(piece);
      const Range inputs = pieces_.inputs_of(piece);
      const Index rows = inputs.size() * phases;
      const Index group = panels_.input_channels(own_panels).begin;
      Index* a_rows = offsets[worker];
      Index* c_rows = a_rows + rows;
      for (Index row = 0; row < rows; ++row) {
        a_rows[row] = row;
        c_rows[row] = row * width;
      }
      std::fill_n(zeros[worker], most_channels, T{});
      Block cells = grid[task];
      cells.channels = {group + inputs.begin, group + inputs.end};
      input_transform<V>(tiling_)(tiling_, cells, x.fetch(tiling_.inputs(cells), worker), inputs.size(),
                                  zeros[worker], a, xs[worker]);

      const Index tiles = tiling_.tiles(cells).pixels();
      for (Index panel = own_panels.begin; panel < own_panels.end; ++panel) {
        cells.channels = panels_.channels(panel);
        const Patch<T> patch = dy.fetch(tiling_.outputs(cells), worker);
        with_tile_shape(tiling_.rows, [&]<int Points, int Taps>() {
          transform_dy<Points, Taps>(cells, patch, zeros[worker], b, dys[worker]);
        });
        for (int point = 0; point < tiling_.area(); ++point, sums += sums_.distance) {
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
                   .finish = {.addend = sums}},
                  prefetcher);
        }
      }
    };

    // For each panel of each piece.
    const Index most_panels = pieces_.panels.longest();
    const Scratch<std::uint8_t> swamped(host_, pieces_.count() * most_panels);
    std::atomic<bool> any_swamped = false;

    const auto finish = [&](Index piece, const T* sums, int worker) {
      const Range own_panels = pieces_.panels_of(piece);
      const Range inputs = pieces_.inputs_of(piece);
      for (Index i = 0; i < own_panels.size(); ++i, sums += tiling_.area() * sums_.distance) {
        const Weights::Slice slice = problem_.weights.slice(panels_.channels(own_panels.begin + i), inputs);
        Signed<T> largest_sum = 0;
        with_tile_shape(tiling_.rows, [&]<int Points, int Taps>() {
          largest_sum = transform_sums<Points, Taps>(sums, inputs.size(), slice, taps[worker]);
        });
        const bool is_lost =
            is_swamped(slice, inputs.size(), problem_.weights.taps(), taps[worker], width, largest_sum);
        swamped.data()[piece * most_panels + i] = is_lost;
        if (is_lost) {
          any_swamped = true;
        } else {
          write_tile(taps[worker], width, {slice.view, problem_.accumulate});
        }
      }
    };

    SplitK<T>(host_, pieces_.count(), most_panels * tiling_.area() * sums_.distance, grid.tasks())
        .run(add, finish);
    if (!any_swamped) return;
    for (Index piece = 0; piece < pieces_.count(); ++piece) {
      const Range own_panels = pieces_.panels_of(piece);
      for (Index i = 0; i < own_panels.size(); ++i) {
        if (swamped.data()[piece * most_panels + i])
          redo_directly(own_panels.begin + i, pieces_.inputs_of(piece));
      }
    }
  }

 private:
  static constexpr int N = kLanes<T>;
  using V = Vec<T>;

  void redo_directly(Index panel, Range inputs) const {
    const Index group = panels_.input_channels({panel, panel + 1}).begin;
    Block x = problem_.input.whole();
    x.channels = {group + inputs.begin, group + inputs.end};
    Block dy = problem_.dy.whole();
    dy.channels = panels_.channels(panel);
    const WeightGradient part{problem_.input.crop(x),
                              problem_.dy.crop(dy),
                              problem_.rows,
                              problem_.columns,
                              problem_.weights.part(dy.channels, inputs),
                              problem_.accumulate};
    differentiate_weights_directly<T>(host_, part, Pairing::kBroadcast);
  }

  template <int Points, int Taps>
  void transform_dy(const Block& cells, const Patch<T>& dy, T* zeros, PointMatrices<T> layout,
                    T* transformed) const {
    using Rules = Transforms<V, Points>;
    constexpr int kOutputs = Points - Taps + 1;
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

  // Gives the magnitude of the largest sum.
  template <int Points, int Taps>
  Signed<T> transform_sums(const T* sums, Index inputs, const Weights::Slice& slice, T* tile) const {
    using Rules = Transforms<V, Points>;
    using M = Magnitudes<T>;
    const Index width = panels_.width();
    Vec<Signed<T>> largest{};
    for (Index phase = 0; phase < tiling_.input_phases(); ++phase) {
      std::optional<Index> taps[Taps][Taps];
      for (int i = 0; i < Taps * Taps; ++i)
        taps[i / Taps][i % Taps] = tiling_.tap(i / Taps, i % Taps, phase, 0);
      for (Index input = 0; input < inputs; ++input, sums += width) {
        for (Index c = 0; c < slice.view.channels.size; c += N) {
          Vec<Signed<T>> sizes{};
          transform_square(
              Rules::template combine<Taps>,
              [&](int i, int j) {
                const V sum = load<V>(sums + (i * Points + j) * sums_.distance + c) *
                              (Rules::scale(i) * Rules::scale(j));
                sizes = M::larger(M::of(sum), sizes);
                return sum;
              },
              [&](int i, int j, V value) {
                if (taps[i][j])
                  store(tile + (input * slice.input_step + *taps[i][j] * slice.tap_step) * width + c, value);
              });
          largest = M::larger(keep_first(sizes, slice.view.channels.size - c), largest);
        }
      }
    }
    return M::largest(largest);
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
  WinogradGradient<T>(host, problem, tiling).run();
}

template void differentiate_weights_by_winograd<float>(Host&, const WeightGradient&, int);
#if HAS_FLOAT64
template void differentiate_weights_by_winograd<double>(Host&, const WeightGradient&, int);
#endif

}  // namespace visionops::VISIONOPS_ISA
