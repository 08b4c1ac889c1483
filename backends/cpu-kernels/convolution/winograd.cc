// Convolution by Winograd's method. A task transforms a block of tiles, multiplies at each point of the tile
// on the GEMM, and transforms the products back, one panel at a time.
#include "convolution.h"
#include "filter.h"
#include "winograd_blocks.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A block's transformed input should stay in L2, and have enough tiles to pay for fetching the weights.
constexpr Index kBlockBytes = 384 << 10, kFewestTiles = 30, kMostTiles = 96;

template <typename T, int Points, int Taps>
class WinogradConvolution {
 public:
  WinogradConvolution(Host& host, const Convolution& problem, const Tiling& tiling)
      : host_(host),
        problem_(problem),
        tiling_(tiling),
        panels_(problem.weights, Pairing::kBroadcast),
        inputs_(problem.weights.inputs.size),
        depth_(inputs_ * tiling.input_phases()) {
    const Index elements = panels_.count() * tiling.output_phases() * kArea * depth_ * panels_.width();
    const Slide &rows = problem.rows, &columns = problem.columns;
    const PackingKey key = problem.weights.key(Points, rows.stride - rows.input_dilation,
                                               columns.stride - columns.input_dilation);
    const auto packing = host.packing(problem.weights.position, key, elements * sizeof(T));
    packed_ = static_cast<T*>(packing.data);
    if (!packing.filled) pack();
  }

  void run() const {
    const Grid grid = blocks();
    const Index most_tiles = grid.most_pixels() * tiling_.tiles_per_cell();
    const Source<T> source(host_, problem_.input,
                           tiling_.largest_input(grid, panels_.most_input_channels(grid.channels)),
                           grid.tasks());
    const Sink<T> sink(host_, problem_.output, panels_.fill_vectors(),
                       tiling_.largest_output(grid, {}).pixels(), panels_.width());
    const Bias<T> bias(host_, problem_.bias);
    const PointMatrices<T> a(
        most_tiles, pitch_for<T>(depth_ - inputs_ + round_up(inputs_, narrow() ? kLanesOf<Narrow> : N)));
    const PointMatrices<T> c(most_tiles, panels_.width());
    const PerWorker<T> transformed(host_, kArea * a.distance), products(host_, kArea * c.distance);
    const PerWorker<T> zeros(host_, round_up(inputs_, N));
    const PerWorker<Index> offsets(host_, 2 * most_tiles);

    parallel(host_, grid.tasks(), [&](Index task, int worker) {
      const Block cells = grid[task];
      const Index tiles = tiling_.tiles(cells).pixels();
      Index *a_rows = offsets[worker], *c_rows = a_rows + tiles;
      for (Index tile = 0; tile < tiles; ++tile) a_rows[tile] = tile * a.pitch, c_rows[tile] = tile * c.pitch;
      std::fill_n(zeros[worker], round_up(inputs_, N), T{});
      Block reach = tiling_.inputs(cells), block = tiling_.outputs(cells);
      reach.channels = panels_.input_channels(cells.channels);
      const Patch<T> fetched = source.fetch(reach, worker);

      for (Index panel = cells.channels.begin, done = -1; panel < cells.channels.end; ++panel) {
        if (const Index group = panels_.input_channels({panel, panel + 1}).begin; group != done) {
          Patch<T> input = fetched;
          input.data += (done = group) - reach.channels.begin;
          const auto transform =
              narrow() ? transform_input<Narrow, Points, T> : transform_input<V, Points, T>;
          transform(tiling_, cells, input, inputs_, zeros[worker], a, transformed[worker]);
        }
        block.channels = panels_.channels(panel);
        const Patch<T> output = sink.open(block, worker);
        const Index width = panels_.vectors(panel) * N;
        for (Index phase = 0; phase < tiling_.output_phases(); ++phase) {
          for (int point = 0; point < kArea; ++point) {
            const T* b = packed(panel, phase, point);
            auto prefetcher =
                Prefetcher::over(b + depth_ * width, depth_ * width * sizeof(T), tiles * depth_);
            gemm<T>(Pairing::kBroadcast,
                    {.a = transformed[worker] + point * a.distance,
                     .a_rows = a_rows,
                     .b = b,
                     .c = products[worker] + point * c.distance,
                     .c_rows = c_rows,
                     .rows = tiles,
                     .vectors = width / N,
                     .loops = {Loop{depth_, 1, width}}},
                    prefetcher);
          }
          transform_output(cells, phase, products[worker], c, width, bias.from(block.channels.begin),
                           sink.bounds(), output);
        }
        sink.close(block, worker);
      }
    });
  }

 private:
  static constexpr int N = kLanes<T>, kArea = Points * Points, kOutputs = Points - Taps + 1;
  using V = Vec<T>;
  using Rules = Transforms<V, Points>;

  // An image's colours take the shortest vectors, which seldom straddle a cache line.
  using Narrow = Vec<T, 16 / sizeof(T)>;
  bool narrow() const { return inputs_ <= kLanesOf<Narrow>; }

  Grid blocks() const {
    const Index tiles =
        std::clamp<Index>(kBlockBytes / (kArea * depth_ * sizeof(T)), kFewestTiles, kMostTiles);
    Grid grid = Grid::of(problem_.input.batch.size, tiling_.rows.cells(), tiling_.columns.cells(),
                         panels_.count(), std::max<Index>(tiles / tiling_.tiles_per_cell(), 1), 2);
    grid.channels.parts = problem_.weights.groups.size;
    grid.balance(host_.threads(), 6.0 / tiling_.tiles_per_cell(), 0.25 / tiling_.output_phases());
    return grid;
  }

  // [panel][output phase][point][input phase][input][channel]
  T* packed(Index panel, Index phase, int point) const {
    return packed_ + depth_ * (panel * tiling_.output_phases() * kArea * panels_.width() +
                               (phase * kArea + point) * panels_.vectors(panel) * N);
  }

  void pack() const {
    const Weights& weights = problem_.weights;
    const Split chunks = Split::at_most(inputs_, 16);
    const PerWorker<T> tiles(host_, chunks.longest() * weights.taps() * WeightTile<T>::kPitch);
    parallel(host_, panels_.count() * chunks.parts, [&](Index task, int worker) {
      const Index panel = task / chunks.parts, width = panels_.vectors(panel) * N;
      const Range inputs = chunks[task % chunks.parts];
      const WeightTile<T> tile(weights, panels_.channels(panel), inputs, tiles[worker]);
      for (Index output_phase = 0; output_phase < tiling_.output_phases(); ++output_phase) {
        for (Index input_phase = 0; input_phase < tiling_.input_phases(); ++input_phase) {
          T* to = packed(panel, output_phase, 0) + (input_phase * inputs_ + inputs.begin) * width;
          for (Index input = 0; input < inputs.size(); ++input, to += width) {
            transform_taps(tile, input, input_phase, output_phase, width, to);
          }
        }
      }
    });
  }

  void transform_taps(const WeightTile<T>& tile, Index input, Index input_phase, Index output_phase,
                      Index width, T* to) const {
    static constexpr T kZeros[Panels<T>::kWidest] = {};
    const T* taps[Taps][Taps];
    for (int i = 0; i < Taps; ++i) {
      for (int j = 0; j < Taps; ++j) {
        const auto tap = tiling_.tap(i, j, input_phase, output_phase);
        taps[i][j] = tap ? tile.at(input, *tap) : kZeros;
      }
    }
    const Index distance = depth_ * width;
    for (Index c = 0; c < width; c += N) {
      transform_square(
          Rules::template evaluate<Taps>, [&](int i, int j) { return load<V>(taps[i][j] + c); },
          [&](int i, int j, V value) {
            store(to + (i * Points + j) * distance + c, value * (Rules::scale(i) * Rules::scale(j)));
          });
    }
  }

  void transform_output(const Block& cells, Index phase, const T* products, PointMatrices<T> layout,
                        Index width, const T* bias, Bounds<T> bounds, const Patch<T>& output) const {
    const V low = splat<V>(bounds.low), high = splat<V>(bounds.high);
    T waste[Panels<T>::kWidest];
    tiling_.for_each_tile(cells, [&](Index tile, Index n, Index row, Index column) {
      const auto to = tiling_.output_square<kOutputs>(output, n, row, column, phase, waste);
      const T* from = products + tile * layout.pitch;
      for (Index c = 0; c < width; c += N) {
        const V offset = bias ? load<V>(bias + c) : V{};
        transform_square(
            Rules::template combine<kOutputs>,
            [&](int i, int j) { return load<V>(from + (i * Points + j) * layout.distance + c); },
            [&](int i, int j, V value) {
              store(to(i, j) + c, bounds.active ? clamp(value + offset, low, high) : value + offset);
            });
      }
    });
  }

  Host& host_;
  const Convolution& problem_;
  Tiling tiling_;
  Panels<T> panels_;
  // A group's input channels, and those times the input's phases.
  Index inputs_, depth_;
  T* packed_;
};

}  // namespace

template <typename T>
void convolve_by_winograd(Host& host, const Convolution& problem, int points) {
  const Tiling tiling = *Tiling::of(problem.rows, problem.columns, points);
  with_tile_shape(tiling.rows, [&]<int Points, int Taps>() {
    WinogradConvolution<T, Points, Taps>(host, problem, tiling).run();
  });
}

template void convolve_by_winograd<float>(Host&, const Convolution&, int);
template void convolve_by_winograd<double>(Host&, const Convolution&, int);

}  // namespace visionops::VISIONOPS_ISA
