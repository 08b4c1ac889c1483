#include "gemv.h"

#include "../common/patch.h"
#include "gemm.h"

namespace visionops::VISIONOPS_ISA {
namespace {

constexpr Index kMostOutputs = kMaxNrVectors * kLanes<float>;
// Fewer weights than this are read before a second thread could join in.
constexpr Index kWeightsForOneThread = 1 << 14;

}  // namespace

// The matrix is the GEMM's A, which it reads where it lies, and x is its B.
void gemv(Host& host, const ImageView& matrix, const ImageView& x, const ImageView& bias, const Target& y) {
  constexpr int N = kLanes<float>;
  assert(suits_gemv<float>(matrix) && x.pixels() == 1 && y.view.pixels() == 1);
  const Index inputs = matrix.channels.size, outputs = matrix.columns.size;
  const Index panels = ceil_div(outputs, kMostOutputs);
  const Split tasks = Split::at_most(panels, kWeightsForOneThread / (inputs * kMostOutputs));
  const Scratch<float> vector(host, round_up(inputs, N));
  const Sink<float> sink(host, y, false, 1, kMostOutputs, tasks.parts);
  parallel(host, 1, [&](Index, int) { read_tile(x, vector.data(), round_up(inputs, N)); });

  parallel(host, tasks.parts, [&](Index task, int worker) {
    for (Index panel = tasks[task].begin; panel < tasks[task].end; ++panel) {
      const Range own = Range{panel * kMostOutputs, (panel + 1) * kMostOutputs}.clipped(outputs);
      const Block block{{0, 1}, {0, 1}, {0, 1}, own};
      float* const sums = sink.open(block, worker).data;
      std::fill_n(sums, kMostOutputs, 0.0f);
      if (bias.data) read_tile(bias.crop(block), sums, kMostOutputs);
      Index a_rows[kMostOutputs], c_rows[kMostOutputs];
      for (Index i = 0; i < own.size(); ++i) {
        a_rows[i] = matrix.origin + (own.begin + i) * matrix.columns.stride;
        c_rows[i] = i;
      }
      Prefetcher none;
      gemm<float>(Pairing::kDot,
                  {.a = static_cast<const float*>(matrix.data),
                   .a_rows = a_rows,
                   .b = vector.data(),
                   .c = sums,
                   .c_rows = c_rows,
                   .rows = own.size(),
                   .vectors = 1,
                   .loops = {Loop{ceil_div(inputs, N), N, N}},
                   .last_a_lanes = (inputs - 1) % N + 1,
                   .finish = {sums, sink.finish(own).curve}},
                  none);
      sink.close(block, worker);
    }
  });
}

}  // namespace visionops::VISIONOPS_ISA
