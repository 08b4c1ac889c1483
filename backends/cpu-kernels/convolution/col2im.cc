// A convolution to a few channels, which would leave most lanes of the direct method empty. Here the lanes
// hold taps too: a GEMM gives each input pixel's share of a whole window of outputs, and col2im adds the
// windows up.
#include "../common/patch.h"
#include "convolution.h"
#include "filter.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Input pixels for each GEMM: as many as keep their windows in L1, but enough to pay for fetching the
// weights.
constexpr Index kWindowBytes = 24 << 10;
constexpr Index kFewestPixels = 24, kMostPixels = 96;
// A block's sums and its input should stay in L2 together.
constexpr Index kBlockBytes = 384 << 10;
// Neighbouring blocks both multiply the input that they share, so a block spans at least this many windows.
constexpr Index kFewestWindows = 8;
// Less work than this, in vector multiplications, is done before a second thread could join in.
constexpr double kWorkForOneThread = 16384;

// The outputs that an input pixel's window spans, and the first of them.
Index span_of(const Slide& slide) { return (slide.kernel - 1) * slide.dilation + 1; }
Index window_start(const Slide& slide, Index input) {
  return input * slide.input_dilation + slide.padding - (span_of(slide) - 1);
}

// Weights as a matrix: a row for each input, and a column for each tap and output, as they lie in a window.
template <typename T>
class WindowMatrix {
  static constexpr int N = kLanes<T>;

 public:
  WindowMatrix(Host& host, const Weights& weights)
      : inputs_(weights.inputs.size),
        length_(weights.taps() * weights.outputs.size),
        panels_(Split::at_most(ceil_div(length_, N), kMaxNrVectors)) {
    const Packing packing =
        host.packing(weights.position, weights.key(Weights::kWindows), inputs_ * pitch() * sizeof(T));
    packed_ = static_cast<T*>(packing.data);
    if (!packing.filled) pack(host, weights);
  }

  // From one pixel's window to the next.
  Index pitch() const { return panels_.size * N; }

  void multiply(const T* source, std::span<const Index> pixels, T* windows) const {
    Index window_offsets[kMostPixels];
    for (Index p = 0; p < std::ssize(pixels); ++p) window_offsets[p] = p * pitch();
    for (Index panel = 0; panel < panels_.parts; ++panel) {
      const Range vectors = panels_[panel];
      const T* b = packed(panel, 0);
      auto prefetcher = Prefetcher::over(b + inputs_ * vectors.size() * N,
                                         inputs_ * vectors.size() * kVectorBytes, pixels.size() * inputs_);
      gemm<T>(Pairing::kBroadcast,
              {.a = source,
               .a_rows = pixels.data(),
               .b = b,
               .c = windows + vectors.begin * N,
               .c_rows = window_offsets,
               .rows = std::ssize(pixels),
               .vectors = vectors.size(),
               .loops = {Loop{inputs_, 1, vectors.size() * N}}},
              prefetcher);
    }
  }

 private:
  // [panel][input][column]
  T* packed(Index panel, Index input) const {
    return packed_ + (panels_[panel].begin * inputs_ + input * panels_[panel].size()) * N;
  }

  void pack(Host& host, const Weights& weights) const {
    const Split parts = Split::at_most(inputs_, kWindowBytes / sizeof(T) / pitch());
    const PerWorker<T> rows(host, pitch(), parts.parts);
    parallel(host, parts.parts, [&](Index part, int worker) {
      T* const row = rows[worker];
      std::fill(row + length_, row + pitch(), T{});
      for (Index input = parts[part].begin; input < parts[part].end; ++input) {
        ImageView window{weights.data,
                         weights.dtype,
                         {},
                         weights.rows,
                         weights.columns,
                         weights.outputs,
                         input * weights.inputs.stride};
        // A window's first output is the one whose last tap reads the pixel.
        for (Extent* axis : {&window.rows, &window.columns}) {
          if (weights.flipped) break;
          window.origin += (axis->size - 1) * axis->stride;
          axis->stride = -axis->stride;
        }
        read_tile(window, row, weights.outputs.size);
        flush_denormals(row, 1, length_, 0);
        for (Index panel = 0; panel < panels_.parts; ++panel)
          std::copy(row + panels_[panel].begin * N, row + panels_[panel].end * N, packed(panel, input));
      }
    });
  }

  Index inputs_, length_;
  // Of vectors.
  Split panels_;
  T* packed_;
};

// Adds the windows of some pixels of one input row to a block's sums, which have a vector to spare.
template <typename T>
void col2im(const Convolution& problem, const T* windows, Index pitch, Index input_row, Range input_columns,
            const Block& block, T* sums) {
  using V = Vec<T>;
  const Slide &rows = problem.rows, &columns = problem.columns;
  const Index channels = block.channels.size();
  const Index width = block.columns.size() * channels, length = columns.kernel * channels;
  const Index top = window_start(rows, input_row) - block.rows.begin;
  const Range taps =
      Range{ceil_div(-top, rows.dilation), ceil_div(block.rows.size() - top, rows.dilation)}.clipped(
          rows.kernel);
  const Index step = rows.dilation * width;
  for (Index column = input_columns.begin; column < input_columns.end; ++column, windows += pitch) {
    const Index left = (window_start(columns, column) - block.columns.begin) * channels;
    const Range inside = Range{-left, width - left}.clipped(length);
    for (Index i = inside.begin; i < inside.end; i += kLanes<T>) {
      for (Index tap = taps.begin; tap < taps.end; ++tap) {
        T* const to = sums + (top * width + tap * step + left + i);
        store(to, load<V>(to) + keep_first(load<V>(windows + tap * length + i), inside.end - i));
      }
    }
  }
}

template <typename T>
Grid blocks_for(const Convolution& problem, int threads) {
  const auto& [input, weights, rows, columns, output, bias] = problem;
  const double spacing = static_cast<double>(rows.input_dilation) * columns.input_dilation;
  const double pixel_bytes = sizeof(T) * (weights.outputs.size + weights.inputs.size / spacing);
  const Index fewest_rows = std::min(kFewestWindows * span_of(rows), rows.outputs);
  const Index fewest_columns = std::min(kFewestWindows * span_of(columns), columns.outputs);
  const Index pixels = std::max<Index>(kBlockBytes / pixel_bytes, fewest_rows * fewest_columns);
  Grid grid = Grid::of(input.batch.size, rows.outputs, columns.outputs, 1, pixels, fewest_rows);
  const double vectors = ceil_div(weights.taps() * weights.outputs.size, kLanes<T>);
  if (vectors * input.pixels() * weights.inputs.size > kWorkForOneThread) grid.balance(threads, 0, 0);
  return grid;
}

}  // namespace

template <typename T>
void convolve_by_col2im(Host& host, const Convolution& problem) {
  constexpr int N = kLanes<T>;
  const Slide &rows = problem.rows, &columns = problem.columns;
  assert(rows.stride == 1 && columns.stride == 1 && columns.dilation == 1);
  assert(problem.weights.groups.size == 1 && !problem.output.epilogue.program);
  const Index inputs = problem.weights.inputs.size, channels = problem.weights.outputs.size;
  const Grid grid = blocks_for<T>(problem, host.threads());
  const WindowMatrix<T> matrix(host, problem.weights);
  const Bias<T> bias(host, problem.bias);
  const Index most_pixels =
      std::clamp<Index>(kWindowBytes / sizeof(T) / matrix.pitch(), kFewestPixels, kMostPixels);
  // The input comes a row at a time.
  const Range widest = columns.longest_reach(grid.columns.longest());
  const Source<T> source(host, problem.input, {{0, 1}, {0, 1}, widest, {0, inputs}},
                         grid.tasks() * rows.longest_reach(grid.rows.longest()).size());
  const PerWorker<T> windows(host, most_pixels * matrix.pitch(), grid.tasks());
  const Sink<T> sink(host, problem.output, false, grid.most_pixels() + N, channels, grid.tasks());

  parallel(host, grid.tasks(), [&](Index task, int worker) {
    Block block = grid[task];
    block.channels = {0, channels};
    const Patch<T> sums = sink.open(block, worker);
    const Index count = block.pixels() * channels;
    const Vec<T> first = bias.from(0) ? load<Vec<T>>(bias.from(0)) : Vec<T>{};
    for (Index i = 0; i < channels * N; i += N)
      store(sums.data + i, permute(first, (iota<Vec<Signed<T>>>() + Signed<T>(i)) % Signed<T>(channels)));
    for (Index i = channels * N; i < count; i += N)
      store(sums.data + i, load<Vec<T>>(sums.data + i - channels * N));

    const Range input_rows = rows.reach(block.rows), input_columns = columns.reach(block.columns);
    const Split pieces = Split::at_most(input_columns.size(), most_pixels);
    for (Index n = block.batch.begin; n < block.batch.end && input_columns.size() > 0; ++n) {
      for (Index row = input_rows.begin; row < input_rows.end; ++row) {
        const Patch<T> input = source.fetch({{n, n + 1}, {row, row + 1}, input_columns, {0, inputs}}, worker);
        for (Index piece = 0; piece < pieces.parts; ++piece) {
          const Range own{input_columns.begin + pieces[piece].begin, input_columns.begin + pieces[piece].end};
          Index pixels[kMostPixels];
          for (Index p = 0; p < own.size(); ++p) pixels[p] = input.offset(n, row, own.begin + p);
          matrix.multiply(input.data, std::span(pixels, own.size()), windows[worker]);
          col2im(problem, windows[worker], matrix.pitch(), row, own, block,
                 sums.data + sums.offset(n, block.rows.begin, block.columns.begin));
        }
      }
    }
    if (const Curve curve = sink.finish(block.channels).curve; !curve.is_identity())
      apply_curve(curve, sums.data, ceil_div(count, N));
    sink.close(block, worker);
  });
}

template void convolve_by_col2im<float>(Host&, const Convolution&);
#if HAS_FLOAT64
template void convolve_by_col2im<double>(Host&, const Convolution&);
#endif

}  // namespace visionops::VISIONOPS_ISA
