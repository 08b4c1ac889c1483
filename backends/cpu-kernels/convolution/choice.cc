// Which algorithm a convolution gets. The shapes choose, and the values can veto Winograd's. The threads and
// the machine's caches are never consulted, since each algorithm rounds in its own way.
#include "../gemm/gemv.h"
#include "convolution.h"
#include "winograd_guards.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Counted in vector multiplications.
struct Costs {
  // For each vector at each point of a tile.
  double input_transform, output_transform;
  // For each vector of weights, which is fetched, or summed and transformed.
  double weight;
};
// Estimates, and no more than that: near the break-even point either method will do.
constexpr Costs kForwardCosts{14, 14, 9};
constexpr Costs kGradientCosts{24, 20, 16};

struct WinogradEstimate {
  // The side of the cheapest tile, or 0 if the direct method is cheaper still.
  int points;
  double cost;
};

template <typename T>
WinogradEstimate estimate_winograd(const Weights& weights, const Slide& rows, const Slide& columns,
                                   Index batch, Costs costs) {
  const double inputs = weights.inputs.size;
  const double input_vectors = ceil_div(weights.inputs.size, kLanes<T>);
  const double output_vectors = ceil_div(weights.outputs.size, kLanes<T>);
  double least = (batch * rows.products() * columns.products() + costs.weight * weights.taps()) * inputs *
                 output_vectors;
  int best = 0;
  for (const int points : {4, 6}) {
    const auto tiling = Tiling::of(rows, columns, points);
    if (!tiling) continue;
    const double tiles =
        tiling->tiles({{0, batch}, {0, tiling->rows.cells()}, {0, tiling->columns.cells()}, {}}).pixels();
    const double into = tiling->input_phases();
    const double out_of = tiling->output_phases();
    const double cost = points * points *
                        ((tiles + costs.weight) * into * inputs * out_of * output_vectors +
                         tiles * (costs.input_transform * into * input_vectors +
                                  costs.output_transform * out_of * output_vectors));
    if (cost < least) {
      least = cost;
      best = points;
    }
  }
  return {best, least};
}

// Beside the multiplications: for each output of the direct method, each of its dots, and each vector that
// col2im adds to the sums.
constexpr double kOutputCost = 12, kDotCost = 3, kScatterCost = 14;
// Col2im multiplies some pixels twice, and finishes its sums in a pass of their own.
constexpr double kCol2imOverhead = 1.3;

// `rival` is the cost of the best other method that is known.
template <typename T>
bool prefers_col2im(const Convolution& problem, Pairing pairing, double rival) {
  const auto& [input, weights, rows, columns, output, bias] = problem;
  const Index inputs = weights.inputs.size, outputs = weights.outputs.size;
  if (weights.groups.size > 1 || outputs >= kLanes<T> || weights.taps() == 1) return false;
  if (rows.stride > 1 || columns.stride > 1 || columns.dilation > 1) return false;
  const auto vectors = [](Index values) -> double { return ceil_div(values, kLanes<T>); };
  const bool dots = pairing == Pairing::kDot;
  // A dot of one output loads a vector for each multiplication, which takes longer.
  const double by_tap = dots ? vectors(inputs) * (outputs + 0.5) : inputs;
  const double directly = input.batch.size * rows.products() * columns.products() * by_tap +
                          output.view.pixels() * (kOutputCost + (dots ? kDotCost * outputs : 0));
  const double by_pixel = inputs * vectors(weights.taps() * outputs) +
                          kScatterCost * rows.kernel * vectors(columns.kernel * outputs);
  return kCol2imOverhead * input.pixels() * by_pixel < std::min(directly, rival);
}

ImageView matrix_of(const Weights& weights) {
  return {weights.data, weights.dtype, {}, {}, weights.outputs, weights.inputs};
}

// As a classifier's last layer, or a squeeze-and-excite block's.
bool is_fully_connected(const Convolution& problem) {
  const auto& [input, weights, rows, columns, output, bias] = problem;
  return weights.groups.size == 1 && weights.taps() == 1 && input.pixels() == 1 &&
         output.view.pixels() == 1 && rows.padding == 0 && columns.padding == 0;
}

// A lane gather copies all that a block's windows span, and past this step most of that is never used.
constexpr Index kLongestGatherStep = 4;
bool is_compact(const Slide& slide) { return std::max(slide.stride, slide.dilation) <= kLongestGatherStep; }

}  // namespace

template <typename T>
Pairing pairing_for(const Weights& weights, bool may_gather) {
  const Index inputs = weights.inputs.size;
  const Index outputs = weights.outputs.size;
  const bool leaves_lanes_empty = 2 * outputs <= kLanes<T>;
  if (weights.groups.size > 1 && inputs * outputs == 1) return Pairing::kLanewise;
  if (weights.groups.size > 1 && leaves_lanes_empty && inputs <= kLanes<T> && may_gather)
    return Pairing::kLanewise;
  if (leaves_lanes_empty && outputs <= kMaxDots && inputs >= kLanes<T>) return Pairing::kDot;
  return Pairing::kBroadcast;
}

template <typename T>
Algorithm choose_algorithm(const Convolution& problem, Winograd winograd) {
  const auto& [input, weights, rows, columns, output, bias] = problem;
  if (input.empty() || output.view.empty()) return {};
  Algorithm algorithm{pairing_for<T>(weights, is_compact(rows) && is_compact(columns))};
  if (!std::is_floating_point_v<T>) return algorithm;
  if (is_fully_connected(problem) && suits_gemv<T>(matrix_of(weights))) return {.by_gemv = true};
  double rival = std::numeric_limits<double>::infinity();
  if (algorithm.pairing == Pairing::kBroadcast && winograd != Winograd::kNever) {
    const auto [points, cost] = estimate_winograd<T>(weights, rows, columns, input.batch.size, kForwardCosts);
    algorithm.winograd_points = points;
    if (points > 0) rival = cost;
  }
  algorithm.by_col2im = prefers_col2im<T>(problem, algorithm.pairing, rival);
  return algorithm;
}

template <typename T>
Algorithm choose_algorithm(const WeightGradient& problem, Winograd winograd) {
  const auto& [input, dy, rows, columns, weights, accumulate] = problem;
  if (input.empty() || dy.empty()) return {};
  if (pairing_for<T>(weights, is_compact(rows) && is_compact(columns)) == Pairing::kLanewise)
    return {.pairing = Pairing::kLanewise};
  // The adjoint has its inputs in the lanes that few outputs would leave empty.
  const bool has_few_outputs = 2 * weights.outputs.size <= std::min<Index>(kLanes<T>, weights.inputs.size);
  if (has_few_outputs && rows.stride * columns.stride == 1) return {.by_adjoint = true};
  if (winograd == Winograd::kNever) return {};
  return {.winograd_points =
              estimate_winograd<T>(weights, rows, columns, input.batch.size, kGradientCosts).points};
}

template <typename T>
void write_empty_sums(Host& host, const Target& output, const Tensor& bias) {
  const ImageView& y = output.view;
  const Window point{1, 1, 1, 0};
  const Convolution bare{{nullptr, y.dtype, {y.batch.size}, {0}, {0}, {0}},
                         {nullptr, y.dtype, {}, {y.channels.size}, {0}, {}, {}},
                         Slide::convolving(point, 0, y.rows.size),
                         Slide::convolving(point, 0, y.columns.size),
                         output,
                         bias};
  convolve_directly<T>(host, bare, Pairing::kBroadcast);
}

template <typename T>
void convolve(Host& host, const Convolution& problem, const Algorithm& algorithm) {
  // However large the kernel claims to be.
  if (problem.input.empty()) return write_empty_sums<T>(host, problem.output, problem.bias);
  if constexpr (std::is_floating_point_v<T>) {
    if (algorithm.by_gemv) {
      const Tensor& bias = problem.bias;
      return gemv(host, matrix_of(problem.weights), problem.input,
                  {bias.data, bias.dtype, {}, {}, {}, {bias.elements, 1}}, problem.output);
    }
    if (algorithm.by_col2im && !problem.output.epilogue.program) return convolve_by_col2im<T>(host, problem);
    if (algorithm.winograd_points > 0 && suits_winograd<T>(host, problem.weights))
      return convolve_by_winograd<T>(host, problem, algorithm.winograd_points);
  }
  convolve_directly<T>(host, problem, algorithm.pairing);
}

template <typename T>
void differentiate_weights(Host& host, const WeightGradient& problem, const Algorithm& algorithm) {
  // Their gradient is whole too, and the direct method gets it exactly.
  const auto is_whole = [&](const ImageView& image) { return holds_only_whole_numbers<T>(host, image); };
  if (algorithm.winograd_points > 0 && !(is_whole(problem.dy) && is_whole(problem.input)))
    return differentiate_weights_by_winograd<T>(host, problem, algorithm.winograd_points);
  if (!algorithm.by_adjoint) return differentiate_weights_directly<T>(host, problem, algorithm.pairing);
  const auto& [input, dy, rows, columns, weights, accumulate] = problem;
  const WeightGradient adjoint{dy,        input, rows.adjoint(), columns.adjoint(), weights.transposed(),
                               accumulate};
  differentiate_weights_directly<T>(host, adjoint, algorithm.pairing);
}

template Pairing pairing_for<float>(const Weights&, bool);
template Pairing pairing_for<double>(const Weights&, bool);
template Algorithm choose_algorithm<float>(const Convolution&, Winograd);
template Algorithm choose_algorithm<double>(const Convolution&, Winograd);
template Algorithm choose_algorithm<std::uint32_t>(const Convolution&, Winograd);
template Algorithm choose_algorithm<std::uint64_t>(const Convolution&, Winograd);
template Algorithm choose_algorithm<float>(const WeightGradient&, Winograd);
template Algorithm choose_algorithm<double>(const WeightGradient&, Winograd);
template void write_empty_sums<float>(Host&, const Target&, const Tensor&);
template void write_empty_sums<double>(Host&, const Target&, const Tensor&);
template void convolve<float>(Host&, const Convolution&, const Algorithm&);
template void convolve<double>(Host&, const Convolution&, const Algorithm&);
template void convolve<std::uint32_t>(Host&, const Convolution&, const Algorithm&);
template void convolve<std::uint64_t>(Host&, const Convolution&, const Algorithm&);
template void differentiate_weights<float>(Host&, const WeightGradient&, const Algorithm&);
template void differentiate_weights<double>(Host&, const WeightGradient&, const Algorithm&);

}  // namespace visionops::VISIONOPS_ISA
