#include "depthwise.h"

namespace visionops::VISIONOPS_ISA {
namespace {

using V = Vec<float>;
constexpr int N = kLanes<float>;

// Half of L1, and no more vectors than a strip's sums can wait for their curve on the stack.
constexpr Index kWeightBytes = 16 << 10;
constexpr Index kMostVectors = 32;
// Eight sums keep two FMA units busy. They share the registers with a row of taps, a pixel and an engine's
// own scratch register.
constexpr int kLongestStrip = 8;
constexpr int strip_length(Index taps) { return std::min<Index>(kLongestStrip, kRegisters - taps - 2); }

// Rows are sorted by their taps this many at a time.
constexpr Index kMostRows = 16;

// Some neighbouring outputs in each of `height` rows, in some vectors of channels. Going down a narrow strip
// finds most of each window still in L1.
struct Strip {
  // What the first output's first tap reads, in the first row of the window that is not padding. It may lie
  // outside the image, and so is no pointer. The steps are in bytes.
  std::uintptr_t corner, row_step, column_step, output_row_step;
  // Bit i says that column i from the corner is neither padding nor beyond the last output's window.
  std::uint32_t columns;
  int rows, vectors, outputs, height;
  const float* weights;
  // From one vector's weights to the next one's.
  std::ptrdiff_t weight_step;
  const float* bias;
  float* y;
  std::ptrdiff_t y_step, y_row_step;
  bool clamps;
  float low, high;
};

template <int Taps, int Stride, bool IsInside>
ALWAYS_INLINE void slide_along_row(const Strip& strip) {
  constexpr int kOutputs = strip_length(Taps), kColumns = (kOutputs - 1) * Stride + Taps;
  assert(strip.outputs <= kOutputs && (!IsInside || strip.columns == (1u << kColumns) - 1));
  for (int v = 0; v < strip.vectors; ++v) {
    V sums[kOutputs];
    const V bias = strip.bias ? load<V>(strip.bias + v * N) : V{};
    UNROLLED for (int i = 0; i < kOutputs; ++i) sums[i] = bias;
    const float* weights = strip.weights + v * strip.weight_step;
    std::uintptr_t row = strip.corner + v * sizeof(V);
    for (int left = strip.rows; left > 0; --left, row += strip.row_step, weights += Taps * N) {
      V taps[Taps];
      UNROLLED for (int k = 0; k < Taps; ++k) taps[k] = load<V>(weights + k * N);
      std::uintptr_t address = row;
      UNROLLED for (int column = 0; column < kColumns; ++column, address += strip.column_step) {
        if (!IsInside && !(strip.columns >> column & 1)) continue;
        const V pixel = load_once<V>(reinterpret_cast<const float*>(address));
        UNROLLED for (int i = 0; i < kOutputs; ++i) {
          const int k = column - i * Stride;
          if (k < 0 || k >= Taps) continue;
          sums[i] = mul_add(pixel, taps[k], sums[i]);
        }
      }
    }
    if (strip.clamps) {
      UNROLLED for (int i = 0; i < kOutputs; ++i) sums[i] =
          clamp(sums[i], splat<V>(strip.low), splat<V>(strip.high));
    }
    float* y = strip.y + v * N;
    UNROLLED for (int i = 0; i < kOutputs; ++i) {
      if (IsInside || i < strip.outputs) store(y + i * strip.y_step, sums[i]);
    }
  }
}

template <int Taps, int Stride, bool IsInside>
void microkernel(const Strip& given) {
  for (Strip strip = given; strip.height > 0; --strip.height) {
    slide_along_row<Taps, Stride, IsInside>(strip);
    strip.corner += strip.output_row_step;
    strip.y += strip.y_row_step;
  }
}

using Microkernel = void (*)(const Strip&);

struct Microkernels {
  Index taps, stride;
  Microkernel inside, at_edge;
};

template <int Taps, int Stride>
constexpr Microkernels kBoth{Taps, Stride, microkernel<Taps, Stride, true>, microkernel<Taps, Stride, false>};

constexpr Microkernels kMicrokernels[] = {kBoth<3, 1>, kBoth<3, 2>, kBoth<5, 1>,
                                          kBoth<5, 2>, kBoth<7, 1>, kBoth<7, 2>};

const Microkernels* microkernels_for(const Slide& columns) {
  for (const Microkernels& pair : kMicrokernels) {
    if (pair.taps == columns.kernel && pair.stride == columns.stride) return &pair;
  }
  return nullptr;
}

}  // namespace

bool DepthwiseFilter::suits(const Weights& weights, const Slide& rows, const Slide& columns) {
  return weights.groups.size > 1 && weights.inputs.size == 1 && weights.outputs.size == 1 &&
         rows.input_dilation == 1 && columns.input_dilation == 1 && columns.dilation == 1 &&
         microkernels_for(columns);
}

DepthwiseFilter::DepthwiseFilter(Host& host, const Weights& weights, const Slide& rows, const Slide& columns,
                                 const Tensor& bias)
    : rows_(rows), columns_(columns), taps_(weights.taps()), bias_(host, bias) {
  assert(suits(weights, rows, columns));
  const Index vectors = ceil_div(weights.channels(), N);
  const Packing packing =
      host.packing(weights.position, weights.key(Weights::kDepthwise), vectors * taps_ * sizeof(V));
  packed_ = static_cast<float*>(packing.data);
  if (packing.filled) return;
  const Split tasks = Split::at_most(vectors, kMostVectors);
  const PerWorker<float> tiles(host, taps_ * WeightTile<float>::kPitch, tasks.parts);
  parallel(host, tasks.parts, [&](Index task, int worker) {
    for (Index v = tasks[task].begin; v < tasks[task].end; ++v) {
      const Range channels = Range{v * N, (v + 1) * N}.clipped(weights.channels());
      const WeightTile<float> tile(weights, channels, {0, 1}, tiles[worker]);
      for (Index tap = 0; tap < taps_; ++tap)
        store(packed_ + (v * taps_ + tap) * N, load<V>(tile.at(0, tap)));
    }
  });
}

Index DepthwiseFilter::most_channels(Index taps) {
  return std::clamp<Index>(kWeightBytes / sizeof(V) / taps, kMaxNrVectors, kMostVectors) * N;
}

void DepthwiseFilter::apply(const Block& block, const Patch<float>& input, const Patch<float>& output,
                            const Finish<float>& finish) const {
  assert(block.channels.begin % N == 0 && block.channels.size() <= most_channels(taps_));
  const Microkernels& kernels = *microkernels_for(columns_);
  const Index length = strip_length(columns_.kernel);
  const auto span_of = [&](Index outputs) { return (outputs - 1) * columns_.stride + columns_.kernel; };
  const auto in_bytes = [](Index elements) { return static_cast<std::uintptr_t>(elements) * sizeof(float); };
  const bool stores_inline = finish.is_plain() && !finish.addend;
  V sums[kLongestStrip * kMostVectors];
  Strip strip{};
  strip.row_step = in_bytes(rows_.dilation) * input.row_step;
  strip.column_step = in_bytes(input.column_step);
  strip.output_row_step = in_bytes(rows_.stride) * input.row_step;
  strip.vectors = ceil_div(block.channels.size(), N);
  strip.weight_step = taps_ * N;
  strip.bias = bias_.from(block.channels.begin);
  strip.y_step = stores_inline ? output.column_step : strip.vectors * N;
  strip.clamps = stores_inline && finish.curve.kind == Curve::kClamp;
  strip.low = finish.curve.a;
  strip.high = finish.curve.b;
  // Sums that wait for their curve take as many rows as the stack has room for.
  const Index most_rows = stores_inline ? kMostRows : std::min(kMostRows, kMostVectors / strip.vectors);

  const auto slide_across = [&](Index n, const Slide::Run& down) {
    strip.rows = down.taps;
    strip.height = down.outputs;
    strip.weights = packed_ + block.channels.begin * taps_ + down.first_tap * columns_.kernel * N;
    const std::uintptr_t row_start =
        reinterpret_cast<std::uintptr_t>(input.data) + in_bytes(input.offset(n, down.first_input, 0));
    for (Index column = block.columns.begin; column < block.columns.end; column += length) {
      strip.outputs = std::min(length, block.columns.end - column);
      const Index first = column * columns_.stride - columns_.padding;
      const Range inside = Range{-first, columns_.inputs - first}.clipped(span_of(strip.outputs));
      strip.columns = (1u << inside.end) - (1u << inside.begin);
      strip.corner = row_start + first * strip.column_step;
      const Index at = output.offset(n, down.first_output, column);
      strip.y = stores_inline ? output.data + at : reinterpret_cast<float*>(sums);
      strip.y_row_step = stores_inline ? output.row_step : strip.outputs * strip.y_step;
      (inside.size() == span_of(length) ? kernels.inside : kernels.at_edge)(strip);
      if (stores_inline) continue;
      Index c_rows[kLongestStrip * kMostRows], pixels = 0;
      for (Index i = 0; i < strip.height; ++i) {
        for (Index j = 0; j < strip.outputs; ++j)
          c_rows[pixels++] = at + i * output.row_step + j * output.column_step;
      }
      finish.store_rows(sums, pixels, strip.vectors, output.data, c_rows);
    }
  };
  for (Index n = block.batch.begin; n < block.batch.end; ++n) {
    for (Index row = block.rows.begin; row < block.rows.end; row += most_rows) {
      Slide::Run runs[kMostRows];
      const Range rows{row, std::min(row + most_rows, block.rows.end)};
      for (const Slide::Run& down : rows_.runs_by_output(rows, runs)) slide_across(n, down);
    }
  }
}

}  // namespace visionops::VISIONOPS_ISA
