// Launches the GEMM: chooses its arithmetic and its tile's size, and uses split-K if there are too few tiles.
#include "problems.h"

namespace visionops::cuda {
namespace {

struct TileChoice {
  Index m, n, k;
  void (*launch)(Gpu&, Index blocks, const GemmArguments&);
};

// Takes the listed tile that finishes first, when `concurrent` tiles are worked on at once.
template <template <typename, typename, typename> typename Family>
TileChoice choose(const Job& job, const GemmArguments& args, Index rows, Index copies, Index concurrent) {
  std::optional<TileChoice> best;
  double best_cost = 0;
  const auto consider = [&]<typename Math, typename Loader, typename Tile>(Tile) {
    using K = Family<Math, Tile, Loader>;
    if constexpr (Listed<K>) {
      const Index tiles = ceil_div(rows, K::kM) * ceil_div(args.outputs, K::kN) * copies;
      const double tile_cost = K::kM * K::kN + kLoadCost * (Loader::kLoads * K::kM + K::kN);
      const bool is_alone = job.gpu.card().shared_bytes_each(2) < K::shared_bytes(kMinStages);
      const double cost = ceil_div(tiles, concurrent) * tile_cost * (is_alone ? kLoneBlockCost : 1);
      if (best && cost >= best_cost) return;
      best_cost = cost;
      best = {K::kM, K::kN, K::kK,
              [](Gpu& gpu, Index blocks, const GemmArguments& args) { gpu.launch<K>(blocks, args); }};
    }
  };
  const auto consider_all = [&]<typename Math, typename Loader>(Math, Loader) {
    std::apply([&](auto... tiles) { (consider.template operator()<Math, Loader>(tiles), ...); }, Tiles{});
  };
  const auto consider_math = [&](auto math) {
    if (args.deformation.offset.data) return consider_all(math, DeformableIm2col{});
    consider_all(math, Im2col{});
  };
  with_element(args.windows.input.dtype, [&]<typename T>() {
    if (job.tf32 || std::is_same_v<T, __half>) return consider_math(TensorCores<T>{});
    consider_math(Simt<T>{});
  });
  if (!best) no_kernel();
  return *best;
}

// Gives the number of tiles.
Index cut_into_tiles(GemmArguments& args, const TileChoice& choice, Index rows) {
  args.tiles_across = ceil_div<Count>(args.outputs, choice.n);
  args.tiles_down = counted(ceil_div(rows, choice.m));
  return counted(Index{args.tiles_across} * args.tiles_down * args.groups * phases_of(args.windows));
}

// Gives the number of splits, of which none is empty.
Count split_k(GemmArguments& args, Index k_tiles, Index max_splits) {
  args.k_tiles_per_split = counted(ceil_div(k_tiles, max_splits));
  return ceil_div(k_tiles, args.k_tiles_per_split);
}

GemmArguments arguments_of(const Problem& p, const Packed& form, const Deformation& deformation,
                           const void* b) {
  const Weights& w = p.weights;
  const Count lanes = lanes_of(p.dtype);
  GemmArguments args{p.windows,
                     deformation,
                     b,
                     counted(w.groups),
                     counted(form.inputs(w) / lanes),
                     counted(w.outputs),
                     counted(form.outputs(w) / lanes),
                     {},
                     0};
  args.windows.input = p.input.in(form.input);
  return args;
}

}  // namespace

void launch_gemm(Job& job, GemmArguments args) {
  const Index processors = job.gpu.card().processors;
  const Index pixels = outputs_of(args.windows) * (args.batch.is_present ? Count{args.groups} : 1);
  const TileChoice choice =
      choose<ImplicitGemm>(job, args, args.windows.places, args.groups * phases_of(args.windows), processors);
  const Index tiles = cut_into_tiles(args, choice, args.windows.places);
  const Index terms = Index{args.windows.rows.max_taps} * args.windows.columns.max_taps * args.input_vectors;
  const Index k_tiles = ceil_div(terms * lanes_of(args.windows.input.dtype), choice.k);
  const Index wanted = std::min(kSplitKBlocksEach * processors / tiles, k_tiles / kMinKTilesPerSplit);
  const Count splits = split_k(args, k_tiles, std::max<Index>(wanted, 1));
  args.target_pixels = counted(pixels);
  if (splits == 1) return choice.launch(job.gpu, tiles, args);

  const Target target = args.target;
  const DType sums = sums_of(target.dtype);
  const Allocation partials(job.bound.pool, splits * pixels * target.channels * size_of(sums));
  args.target = {{partials.data(), sums, target.channels, 1}};
  choice.launch(job.gpu, tiles * splits, args);
  reduce_splits(job, {args.target}, splits, target, pixels);
}

void gemm_convolution(Job& job, const Problem& p, const Packed& form, const Deformation& deformation,
                      const Target& target) {
  GemmArguments args = arguments_of(p, form, deformation, pack(job, p.weights, form));
  args.target = target;
  launch_gemm(job, args);
}

void gemm_weight_gradient(Job& job, const Problem& p, const Packed& form, const Deformation& deformation,
                          StagedInput& dy) {
  const Weights& w = p.weights;
  GemmArguments args = arguments_of(p, form, deformation, dy.in(form.output).data);
  args.outputs = form.output.padded;
  args.target_pixels = counted(w.taps() * form.inputs(w));
  const TileChoice choice = choose<WeightGradientGemm>(job, args, args.target_pixels, args.groups, 1);
  const Index tiles = cut_into_tiles(args, choice, args.target_pixels);
  const Index pixels = args.windows.places;
  const Count splits =
      split_k(args, ceil_div(pixels, choice.k), runs_for(job, pixels, tiles, kMinKTilesPerSplit * choice.k));
  const DType sums = sums_of(p.dtype);
  void* partials = job.scratch(Index{splits} * counted(form.elements(w)) * size_of(sums));
  args.target = {{partials, sums, args.groups * args.outputs, 1}};
  choice.launch(job.gpu, tiles * splits, args);
  unpack(job, partials, splits, form, w);
}

}  // namespace visionops::cuda
