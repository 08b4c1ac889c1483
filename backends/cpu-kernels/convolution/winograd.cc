// Convolution by Winograd's method. A task transforms a block of tiles, runs a GEMM at each point of the
// tile, and transforms the products back, one panel at a time.
#include <atomic>

#include "../common/streaming.h"
#include "convolution.h"
#include "winograd_guards.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A block's transformed input should stay in an L2 of 512 KiB or more, and have enough tiles to pay for
// fetching the weights. The bounds are five register tiles' rows and sixteen.
constexpr Index kBlockBytes = 384 << 10;
constexpr Index kFewestTiles = 30;
constexpr Index kMostTiles = 96;
// Rough estimates for Grid::balance: a task fetches its weights in the time of this many tiles, and
// transforms its input in the time of this many panels.
constexpr double kWeightOverhead = 6;
constexpr double kInputOverhead = 0.25;
// A task packs a cache line of inputs.
constexpr Index kPackedInputs = 16;
// Training packs every weight in every step. One this large leaves L2 before it is read, so it goes past the
// caches, which on Sapphire Rapids takes little more than half the time.
constexpr Index kLeastStreamedBytes = 8 << 20;

// Only the transforms know the shape of a tile at compile time.
template <typename T>
class WinogradConvolution {
 public:
  WinogradConvolution(Host& host, const Convolution& problem, const Tiling& tiling)
      : host_(host),
        problem_(problem),
        tiling_(tiling),
        panels_(problem.weights, Pairing::kBroadcast),
        inputs_(problem.weights.inputs.size),
        depth_(inputs_ * tiling.input_phases()),
        packed_(pack()),
        grid_(blocks()),
        most_tiles_(grid_.most_pixels() * tiling.tiles_per_cell()),
        source_(host, problem.input, tiling.largest_input(grid_, panels_.most_input_channels(grid_.channels)),
                grid_.tasks()),
        sink_(host, problem.output, true, tiling.largest_output(grid_, {}).pixels(), panels_.width()),
        bias_(host, problem.bias),
        screen_(host, tiling, grid_),
        a_(most_tiles_, pitch_for<T>(depth_ - inputs_ + round_up(inputs_, narrow() ? kLanesOf<Narrow> : N))),
        c_(most_tiles_, panels_.width()),
        transformed_(host, tiling_.area() * a_.distance),
        products_(host, tiling_.area() * c_.distance),
        zeros_(host, round_up(inputs_, N)),
        offsets_(host, 2 * most_tiles_) {}

  // Swamped outputs need the weights packed for the direct method too. That is seldom, and cannot be done
  // within a task, so a block that has any waits for a second round.
  void run() const {
    const Scratch<bool> postponed(host_, grid_.tasks());
    std::atomic<bool> any_postponed = false;
    parallel(host_, grid_.tasks(), [&](Index task, int worker) {
      postponed.data()[task] = !compute(start(task, worker), nullptr);
      if (postponed.data()[task]) any_postponed = true;
    });
    if (!any_postponed) return;

    const Index taps_in_use = problem_.rows.most_taps() * problem_.columns.most_taps();
    const Filter<T> direct(host_, problem_.weights, panels_, problem_.bias, taps_in_use);
    parallel(host_, grid_.tasks(), [&](Index task, int worker) {
      if (postponed.data()[task]) compute(start(task, worker), &direct);
    });
  }

 private:
  static constexpr int N = kLanes<T>;
  using V = Vec<T>;

  // An image's colours take the shortest vectors, which seldom straddle a cache line.
  using Narrow = Vec<T, 16 / sizeof(T)>;
  bool narrow() const { return inputs_ <= kLanesOf<Narrow>; }

  struct Task {
    // Its channels are panels.
    Block cells;
    Range input_channels;
    Patch<T> fetched;
    int worker;

    Patch<T> input_from(Index channel) const {
      Patch<T> input = fetched;
      input.data += channel - input_channels.begin;
      return input;
    }
  };

  Task start(Index task, int worker) const {
    const Block cells = grid_[task];
    Block reach = tiling_.inputs(cells);
    reach.channels = panels_.input_channels(cells.channels);
    return {cells, reach.channels, source_.fetch(reach, worker), worker};
  }

  std::span<const Indirection> swamped_outputs(const Task& task, const Patch<T>& input) const {
    Block block = tiling_.outputs(task.cells);
    block.channels = {};
    return screen_.swamped_outputs(task.cells, input, inputs_, sink_.open(block, task.worker), task.worker);
  }

  bool has_swamped_outputs(const Task& task) const {
    for (Index first = task.input_channels.begin; first < task.input_channels.end; first += inputs_) {
      if (!swamped_outputs(task, task.input_from(first)).empty()) return true;
    }
    return false;
  }

  // Without `direct`, it gives up before it has written anything if an output is swamped.
  bool compute(const Task& task, const Filter<T>* direct) const {
    const int worker = task.worker;
    Block block = tiling_.outputs(task.cells);
    std::fill_n(zeros_[worker], round_up(inputs_, N), T{});
    std::span<const Indirection> swamped;
    bool all_swamped = false;
    Index current_group = -1;
    for (Index panel = task.cells.channels.begin; panel < task.cells.channels.end; ++panel) {
      const Index group = panels_.input_channels({panel, panel + 1}).begin;
      const Patch<T> input = task.input_from(group);
      if (group != current_group) {
        if (direct) swamped = swamped_outputs(task, input);
        all_swamped = pixels_in(swamped) == block.pixels();
        const auto transform = narrow() ? input_transform<Narrow>(tiling_) : input_transform<V>(tiling_);
        if (!all_swamped)
          transform(tiling_, task.cells, input, inputs_, zeros_[worker], a_, transformed_[worker]);
        // After the transform, which hides the wait for memory behind its arithmetic.
        if (!direct && current_group < 0 && has_swamped_outputs(task)) return false;
        current_group = group;
      }
      block.channels = panels_.channels(panel);
      const Patch<T> output = sink_.open(block, worker);
      if (!all_swamped) compute_panel(task.cells, panel, output, worker);
      if (!swamped.empty())
        direct->apply(panel, swamped, input.data, 1, output.data, sink_.finish(block.channels));
      sink_.close(block, worker);
    }
    return true;
  }

  static Index pixels_in(std::span<const Indirection> regions) {
    Index pixels = 0;
    for (const Indirection& region : regions) pixels += region.pixels;
    return pixels;
  }

  // From the worker's transformed input.
  void compute_panel(const Block& cells, Index panel, const Patch<T>& output, int worker) const {
    const Index tiles = tiling_.tiles(cells).pixels();
    const Index width = panels_.vectors(panel) * N;
    assert(tiles <= most_tiles_);
    Index* a_rows = offsets_[worker];
    Index* c_rows = a_rows + tiles;
    for (Index tile = 0; tile < tiles; ++tile) {
      a_rows[tile] = tile * a_.pitch;
      c_rows[tile] = tile * c_.pitch;
    }
    for (Index phase = 0; phase < tiling_.output_phases(); ++phase) {
      for (int point = 0; point < tiling_.area(); ++point) {
        const T* b = packed_ + packed_offset(panel, phase, point);
        auto prefetcher = Prefetcher::over(b + depth_ * width, depth_ * width * sizeof(T), tiles * depth_);
        gemm<T>(Pairing::kBroadcast,
                {.a = transformed_[worker] + point * a_.distance,
                 .a_rows = a_rows,
                 .b = b,
                 .c = products_[worker] + point * c_.distance,
                 .c_rows = c_rows,
                 .rows = tiles,
                 .vectors = width / N,
                 .loops = {Loop{depth_, 1, width}}},
                prefetcher);
      }
      with_tile_shape(tiling_.rows, [&]<int Points, int Taps>() {
        transform_output<Points, Taps>(cells, phase, products_[worker], c_, width,
                                       bias_.from(panels_.channels(panel).begin),
                                       sink_.finish(panels_.channels(panel)), output);
      });
    }
  }

  Grid blocks() const {
    const Index tiles =
        std::clamp<Index>(kBlockBytes / (tiling_.area() * depth_ * sizeof(T)), kFewestTiles, kMostTiles);
    Grid grid =
        Grid::of(problem_.input.batch.size, tiling_.rows.cells(), tiling_.columns.cells(), panels_.count(),
                 std::max<Index>(tiles / tiling_.tiles_per_cell(), 1), kFewestCellRows);
    grid.channels.parts = problem_.weights.groups.size;
    grid.balance(host_.threads(), kWeightOverhead / tiling_.tiles_per_cell(),
                 kInputOverhead / tiling_.output_phases());
    return grid;
  }

  // [panel][output phase][point][input phase][input][channel]
  Index packed_offset(Index panel, Index phase, int point) const {
    return depth_ * (panel * tiling_.output_phases() * tiling_.area() * panels_.width() +
                     (phase * tiling_.area() + point) * panels_.vectors(panel) * N);
  }

  const T* pack() const {
    const Weights& weights = problem_.weights;
    const Slide &rows = problem_.rows, &columns = problem_.columns;
    const PackingKey key = weights.key(
        Weights::kWinograd,
        {tiling_.rows.points, rows.stride - rows.input_dilation, columns.stride - columns.input_dilation});
    const Index elements =
        panels_.count() * tiling_.output_phases() * tiling_.area() * depth_ * panels_.width();
    const Packing packing = host_.packing(weights.position, key, elements * sizeof(T));
    T* const packed = static_cast<T*>(packing.data);
    if (packing.filled) return packed;

    const bool streams = kHasStreamingStores && elements >= kLeastStreamedBytes / Index{sizeof(T)} &&
                         reinterpret_cast<std::uintptr_t>(packed) % sizeof(V) == 0;
    const Split chunks = Split::at_most(inputs_, kPackedInputs);
    const PerWorker<T> tiles(host_, chunks.longest() * weights.taps() * WeightTile<T>::kPitch);
    parallel(host_, panels_.count() * chunks.parts, [&](Index task, int worker) {
      const Index panel = task / chunks.parts;
      const Index width = panels_.vectors(panel) * N;
      const Range inputs = chunks[task % chunks.parts];
      const WeightTile<T> tile(weights, panels_.channels(panel), inputs, tiles[worker]);
      for (Index output_phase = 0; output_phase < tiling_.output_phases(); ++output_phase) {
        for (Index input_phase = 0; input_phase < tiling_.input_phases(); ++input_phase) {
          T* to =
              packed + packed_offset(panel, output_phase, 0) + (input_phase * inputs_ + inputs.begin) * width;
          with_tile_shape(tiling_.rows, [&]<int Points, int Taps>() {
            for (Index input = 0; input < inputs.size(); ++input, to += width)
              transform_taps<Points, Taps>(tile, input, input_phase, output_phase, width, to, streams);
          });
        }
      }
      if (streams) finish_streaming();
    });
    return packed;
  }

  template <int Points, int Taps>
  void transform_taps(const WeightTile<T>& tile, Index input, Index input_phase, Index output_phase,
                      Index width, T* to, bool streams) const {
    using Rules = Transforms<V, Points>;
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
            T* const place = to + (i * Points + j) * distance + c;
            const V scaled = value * (Rules::scale(i) * Rules::scale(j));
            if (kHasStreamingStores && streams) return store_streaming(place, scaled);
            store(place, scaled);
          });
    }
  }

  template <int Points, int Taps>
  void transform_output(const Block& cells, Index phase, const T* products, PointMatrices<T> layout,
                        Index width, const T* bias, const Finish<T>& finish, const Patch<T>& output) const {
    using Rules = Transforms<V, Points>;
    constexpr int kOutputs = Points - Taps + 1;
    const auto transform = [&](Index tile, const auto& put) {
      const T* from = products + tile * layout.pitch;
      for (Index c = 0; c < width; c += N) {
        const V offset = bias ? load<V>(bias + c) : V{};
        transform_square(
            Rules::template combine<kOutputs>,
            [&](int i, int j) { return load<V>(from + (i * Points + j) * layout.distance + c); },
            [&](int i, int j, V value) { put(i, j, c, value + offset); });
      }
    };
    const bool stores_inline = finish.is_plain() && !finish.addend;
    const bool clamps = finish.curve.kind == Curve::kClamp;
    const V low = splat<V>(finish.curve.a);
    const V high = splat<V>(finish.curve.b);
    T waste[Panels<T>::kWidest];
    tiling_.for_each_tile(cells, [&](Index tile, Index n, Index row, Index column) {
      const auto to = tiling_.output_square<kOutputs>(output, n, row, column, phase, waste);
      if (stores_inline) {
        return transform(tile, [&](int i, int j, Index c, V value) {
          store(to(i, j) + c, clamps ? clamp(value, low, high) : value);
        });
      }
      // The pixels that lie inside the image come first, and the others share the last row.
      V sums[(kOutputs * kOutputs + 1) * kMaxNrVectors];
      V* rows[kOutputs][kOutputs];
      Index c_rows[kOutputs * kOutputs];
      Index inside = 0;
      UNROLLED for (int s = 0; s < kOutputs * kOutputs; ++s) {
        const T* place = to(s / kOutputs, s % kOutputs);
        rows[s / kOutputs][s % kOutputs] =
            sums + (place == waste ? kOutputs * kOutputs : inside) * (width / N);
        if (place != waste) c_rows[inside++] = place - output.data;
      }
      transform(tile, [&](int i, int j, Index c, V value) { rows[i][j][c / N] = value; });
      finish.store_rows(sums, inside, width / N, output.data, c_rows);
    });
  }

  Host& host_;
  const Convolution& problem_;
  const Tiling& tiling_;
  Panels<T> panels_;
  // A group's input channels, and those times the input's phases.
  Index inputs_, depth_;
  const T* packed_;
  Grid grid_;
  Index most_tiles_;
  Source<T> source_;
  Sink<T> sink_;
  Bias<T> bias_;
  OutlierScreen<T> screen_;
  // Of each point's GEMM.
  PointMatrices<T> a_, c_;
  PerWorker<T> transformed_, products_, zeros_;
  PerWorker<Index> offsets_;
};

}  // namespace

template <typename T>
void convolve_by_winograd(Host& host, const Convolution& problem, int points) {
  const Tiling tiling = *Tiling::of(problem.rows, problem.columns, points);
  WinogradConvolution<T>(host, problem, tiling).run();
}

template void convolve_by_winograd<float>(Host&, const Convolution&, int);
#if HAS_FLOAT64
template void convolve_by_winograd<double>(Host&, const Convolution&, int);
#endif

}  // namespace visionops::VISIONOPS_ISA
