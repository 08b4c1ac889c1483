// Which algorithm a convolution gets. Only shapes are consulted, never the threads or the machine's caches,
// since each algorithm rounds in its own way.
#include "convolution.h"
#include "winograd_blocks.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Counted in vector multiplications.
struct Costs {
  // For each vector at each point of a tile.
  double input_transform, output_transform;
  // For each vector of weights, which is fetched, or summed and transformed.
  double weight;
};
constexpr Costs kForwardCosts{14, 14, 9}, kGradientCosts{24, 20, 16};

// The side of the cheapest Winograd tile, or 0 if the direct method is cheaper still.
template <typename T>
int winograd_points(const Weights& weights, const Slide& rows, const Slide& columns, Index batch,
                    Costs costs) {
  const double inputs = weights.inputs.size, input_vectors = ceil_div(weights.inputs.size, kLanes<T>);
  const double output_vectors = ceil_div(weights.outputs.size, kLanes<T>);
  double least = (batch * rows.products() * columns.products() + costs.weight * weights.taps()) * inputs *
                 output_vectors;
  int best = 0;
  for (const int points : {4, 6}) {
    const auto tiling = Tiling::of(rows, columns, points);
    if (!tiling) continue;
    const double tiles =
        tiling->tiles({{0, batch}, {0, tiling->rows.cells()}, {0, tiling->columns.cells()}, {}}).pixels();
    const double into = tiling->input_phases(), out_of = tiling->output_phases();
    const double cost = points * points *
                        ((tiles + costs.weight) * into * inputs * out_of * output_vectors +
                         tiles * (costs.input_transform * into * input_vectors +
                                  costs.output_transform * out_of * output_vectors));
    if (cost < least) least = cost, best = points;
  }
  return best;
}

// A lane gather copies all that a block's windows span.
bool is_compact(const Slide& slide) { return slide.stride <= 4 && slide.dilation <= 4; }

}  // namespace

template <typename T>
Pairing pairing_for(const Weights& weights, bool may_gather) {
  const Index inputs = weights.inputs.size, outputs = weights.outputs.size;
  const bool leaves_lanes_empty = 2 * outputs <= kLanes<T>;
  if (weights.groups.size > 1 && inputs * outputs == 1) return Pairing::kLanewise;
  if (weights.groups.size > 1 && leaves_lanes_empty && inputs <= kLanes<T> && may_gather)
    return Pairing::kLanewise;
  if (leaves_lanes_empty && outputs <= kMaxDots && inputs > 0 && inputs % kLanes<T> == 0)
    return Pairing::kDot;
  return Pairing::kBroadcast;
}

template <typename T>
void convolve(Host& host, const Convolution& problem) {
  if (problem.input.empty()) {
    // The result is the epilogue of zeros, however large the kernel claims to be.
    Convolution bare = problem;
    const ImageView& y = problem.output.view;
    bare.weights = {nullptr, problem.weights.dtype, {}, {y.channels.size}, {0}, {}, {}};
    bare.rows = Slide::convolving({1, 1, 1, 0}, 0, y.rows.size);
    bare.columns = Slide::convolving({1, 1, 1, 0}, 0, y.columns.size);
    return convolve_directly<T>(host, bare, Pairing::kBroadcast);
  }
  const Pairing pairing =
      pairing_for<T>(problem.weights, is_compact(problem.rows) && is_compact(problem.columns));
  if constexpr (std::is_floating_point_v<T>) {
    const int points = winograd_points<T>(problem.weights, problem.rows, problem.columns,
                                          problem.input.batch.size, kForwardCosts);

    if (pairing == Pairing::kBroadcast && points > 0) return convolve_by_winograd<T>(host, problem, points);
  }
  convolve_directly<T>(host, problem, pairing);
}

template <typename T>
void differentiate_weights(Host& host, const WeightGradient& problem) {
  const Pairing pairing =
      pairing_for<T>(problem.weights, is_compact(problem.rows) && is_compact(problem.columns));
  if (pairing == Pairing::kLanewise) return differentiate_weights_directly<T>(host, problem, pairing);
  const auto& [input, dy, rows, columns, weights, accumulate] = problem;
  // The adjoint has the same gradient, with its inputs in the lanes that few outputs would leave empty.
  if (2 * weights.outputs.size <= std::min<Index>(kLanes<T>, weights.inputs.size) &&
      rows.stride * columns.stride == 1) {
    return differentiate_weights_directly<T>(
        host, {dy, input, rows.adjoint(), columns.adjoint(), weights.transposed(), accumulate},
        Pairing::kBroadcast);
  }
  const int points = winograd_points<T>(weights, rows, columns, input.batch.size, kGradientCosts);
  if (points > 0) return differentiate_weights_by_winograd<T>(host, problem, points);
  differentiate_weights_directly<T>(host, problem, Pairing::kBroadcast);
}

template Pairing pairing_for<float>(const Weights&, bool);
template Pairing pairing_for<double>(const Weights&, bool);
template void convolve<float>(Host&, const Convolution&);
template void convolve<double>(Host&, const Convolution&);
template void convolve<std::uint32_t>(Host&, const Convolution&);
template void convolve<std::uint64_t>(Host&, const Convolution&);
template void differentiate_weights<float>(Host&, const WeightGradient&);
template void differentiate_weights<double>(Host&, const WeightGradient&);

}  // namespace visionops::VISIONOPS_ISA
