// Launches the matrix core: chooses its arithmetic and its tile, and splits the depth if there are too few
// tiles.
#include "problems.h"

namespace visionops::cuda {
namespace {

// A part of the depth is worth a block of its own from this many slabs on.
constexpr Index kFewestSlabs = 8;

struct Choice {
  Index rows, columns, slab_depth;
  void (*launch)(Gpu&, Index blocks, const Product&);
};

// Takes the listed tile that finishes first, when `lanes` tiles are worked on at once.
template <template <typename, typename, typename> typename Family>
Choice choose(const Job& job, const Product& a, Index rows, Index copies, Index lanes) {
  // A loaded element costs about as much as this many multiply-adds.
  constexpr double kLoad = 32;
  std::optional<Choice> best;
  double least = 0;
  const auto consider = [&]<typename Math, typename Loader, typename Tile>(Tile) {
    using K = Family<Math, Tile, Loader>;
    if constexpr (Listed<K>) {
      const Index tiles = ceil_div(rows, K::kRows) * ceil_div(a.outputs, K::kColumns) * copies;
      const double cost = ceil_div(tiles, lanes) *
                          (K::kRows * K::kColumns + kLoad * (Loader::kCost * K::kRows + K::kColumns));
      if (best && cost >= least) return;
      least = cost;
      best = {K::kRows, K::kColumns, K::kDepth,
              [](Gpu& gpu, Index blocks, const Product& a) { gpu.launch<K>(blocks, a); }};
    }
  };
  const auto consider_all = [&]<typename Math, typename Loader>(Math, Loader) {
    std::apply([&](auto... tiles) { (consider.template operator()<Math, Loader>(tiles), ...); }, Tiles{});
  };
  with_element(a.windows.input.dtype, [&]<typename T>() {
    if (a.deformation.offset.data) return consider_all(Scalar<T>{}, Sampled{});
    if (job.tf32 || std::is_same_v<T, __half>) return consider_all(TensorCores<T>{}, Copied{});
    consider_all(Scalar<T>{}, Copied{});
  });
  if (!best) no_kernel();
  return *best;
}

// Gives the tiles.
Index cut_into_tiles(Product& a, const Choice& choice, Index rows) {
  a.tiles_across = ceil_div<Count>(a.outputs, choice.columns),
  a.tiles_down = counted(ceil_div(rows, choice.rows));
  return counted(Index{a.tiles_across} * a.tiles_down * a.groups * phases_of(a.windows));
}

// Gives the parts, of which none is empty.
Count cut_into_parts(Product& a, Index slabs, Index most_parts) {
  a.slabs_in_part = counted(ceil_div(slabs, most_parts));
  return ceil_div(slabs, a.slabs_in_part);
}

Product product_of(const Problem& p, const Packed& form, const Deformation& deformation, const void* right) {
  const Weights& w = p.weights;
  const Count lanes = lanes_of(p.dtype);
  Product a{p.windows,
            deformation,
            right,
            counted(w.groups),
            counted(form.inputs(w) / lanes),
            counted(w.outputs),
            counted(form.outputs(w) / lanes),
            {},
            0};
  a.windows.input = p.input.in(form.input);
  return a;
}

}  // namespace

void multiply(Job& job, Product a) {
  const Index processors = job.gpu.card().processors, pixels = outputs_of(a.windows);
  const Choice choice =
      choose<Convolve>(job, a, a.windows.places, a.groups * phases_of(a.windows), processors);
  const Index tiles = cut_into_tiles(a, choice, a.windows.places);
  const Index terms = Index{a.windows.rows.most_taps} * a.windows.columns.most_taps * a.input_vectors;
  const Index slabs = ceil_div(terms * lanes_of(a.windows.input.dtype), choice.slab_depth);
  const Count parts =
      cut_into_parts(a, slabs, std::max<Index>(std::min(2 * processors / tiles, slabs / kFewestSlabs), 1));
  a.target_pixels = counted(pixels);
  if (parts == 1) return choice.launch(job.gpu, tiles, a);

  const Target target = a.target;
  const DType sums = sums_of(target.dtype);
  const Allocation partial(job.bound.pool, parts * pixels * target.channels * size_of(sums));
  a.target = {{partial.data(), sums, target.channels, 1}};
  choice.launch(job.gpu, tiles * parts, a);
  total(job, {a.target}, parts, target, pixels);
}

void convolve_dense(Job& job, const Problem& p, const Packed& form, const Deformation& deformation,
                    const Target& target) {
  Product a = product_of(p, form, deformation, pack(job, p.weights, form));
  a.target = target;
  multiply(job, a);
}

void correlate_dense(Job& job, const Problem& p, const Packed& form, const Deformation& deformation,
                     Picture& dy) {
  const Weights& w = p.weights;
  Product a = product_of(p, form, deformation, dy.in(form.output).data);
  a.outputs = form.output.padded;
  a.target_pixels = counted(w.taps() * form.inputs(w));
  const Choice choice = choose<Correlate>(job, a, a.target_pixels, a.groups, 1);
  const Index tiles = cut_into_tiles(a, choice, a.target_pixels), pixels = a.windows.places;
  const Count parts = cut_into_parts(a, ceil_div(pixels, choice.slab_depth),
                                     runs_for(job, pixels, tiles, kFewestSlabs * choice.slab_depth));
  const DType sums = sums_of(p.dtype);
  a.target = {
      {job.scratch(Index{parts} * counted(form.elements(w)) * size_of(sums)), sums, a.groups * a.outputs, 1}};
  choice.launch(job.gpu, tiles * parts, a);
  unpack(job, a.target.data, parts, form, w);
}

}  // namespace visionops::cuda
