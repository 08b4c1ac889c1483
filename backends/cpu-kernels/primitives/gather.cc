// gather@1: elements by index, and weighted sums of a few, which is how a grid is sampled.
#include "../common/tile.h"
#include "arithmetic.h"
#include "convert.h"
#include "nest.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// The indices of a row this long are resolved once, for all rows that share them.
constexpr Index kWidest = 512;
// Bicubic sampling has 16.
constexpr Index kMostTaps = 64;

enum Operand { kY, kX, kIndex, kWeights };
using GatherNest = Nest<4>;

struct GatherPlan {
  GatherNest nest;
  Extent axis;
  // Whether one index serves a whole row of adjacent elements.
  bool by_rows;
};

class Gather {
 public:
  explicit Gather(const Call& call)
      : plan_(call.state<GatherPlan>()),
        across_(plan_.nest[0].strides),
        down_(plan_.nest[1].strides),
        x_(call.inputs["x"]),
        index_(call.inputs["index"]),
        weights_(call.inputs["weights"]),
        y_(call.outputs["y"]),
        taps_(index_.shape[0]) {}

  void run(Host& host) const {
    if (!weights_.is_present()) return with_bits(y_.dtype, [&]<typename T>() { copy<T>(host); });
    with_float_type(y_.dtype, [&]<typename T>() {
      with_stored<T>(y_.data, y_.dtype, [&]<typename Stored>(Stored*) { blend<T, Stored>(host); });
    });
  }

 private:
  using Offsets = GatherNest::Offsets;

  // Calls body(offsets, width, worker, has new indices) for every row of every tile.
  template <typename Body>
  void for_each_row(Host& host, const Body& body) const {
    plan_.nest.for_each_tile(host, taps_, [&](GatherNest::Tile tile, int worker) {
      for (Index row = 0; row < tile.rows; ++row) {
        body(tile.offsets, tile.width, worker, row == 0 || down_[kIndex] != 0 || down_[kWeights] != 0);
        for (std::size_t i = 0; i < tile.offsets.size(); ++i) tile.offsets[i] += down_[i];
      }
    });
  }

  // Where each element of a row reads x, from the row's start. `inside` is -1 or 0.
  template <typename Lane>
  void resolve(Index first, Index width, Lane* places, Lane* inside) const {
    const auto [size, stride] = plan_.axis;
    Index i = 0;
    if (index_.dtype == DType::kInt32 && across_[kIndex] == 1 && sizeof(Lane) == 4) {
      using V = Vec<Lane>;
      const auto length = static_cast<Lane>(size);
      for (; i + kLanes<Lane> <= width; i += kLanes<Lane>) {
        const V index = load<V>(data_of<std::int32_t>(index_) + first + i);
        const V position = index < 0 ? plus(index, splat<V>(length)) : index;
        const V is_inside = (position >= 0) & (position < length);
        const V lanes = (iota<V>() + static_cast<Lane>(i)) * static_cast<Lane>(across_[kX]);
        store(places + i, ((position & is_inside) * static_cast<Lane>(stride) + lanes) & is_inside);
        store(inside + i, is_inside);
      }
    }
    for (; i < round_up(width, kLanes<Lane>); ++i) {
      const Index position = i < width ? resolve_index(index_, first + i * across_[kIndex], size) : -1;
      places[i] = position < 0 ? 0 : position * stride + i * across_[kX];
      inside[i] = position < 0 ? 0 : -1;
    }
  }

  template <typename T>
  static void copy_lanes(const T* x, const std::int32_t* places, const std::int32_t* inside, Index width,
                         T* y) {
    using Lanes = Vec<std::int32_t>;
    for (Index i = 0; i < width; i += kLanes<T>)
      store(y + i, gather(x, load<Lanes>(places + i), load<Lanes>(inside + i)), width - i);
  }

  template <typename T>
  void copy(Host& host) const {
    const PerWorker<std::int32_t> resolved(host, 2 * kWidest);
    for_each_row(host, [&](const Offsets& at, Index width, int worker, bool is_new) {
      T* y = data_of<T>(y_) + at[kY];
      const T* x = data_of<T>(x_) + at[kX];
      if (plan_.by_rows) {
        const Index position = resolve_index(index_, at[kIndex], plan_.axis.size);
        for (Index i = 0; i < width; i += kLanes<T>)
          store(y + i, position < 0 ? Vec<T>{} : load<Vec<T>>(x + position * plan_.axis.stride + i),
                width - i);
        return;
      }
      std::int32_t *places = resolved[worker], *inside = places + kWidest;
      if (is_new) resolve(at[kIndex], width, places, inside);
      // Only AVX-512 has a gather that beats the plain loop.
      if constexpr (kVectorBytes == 64 && sizeof(T) == 4) {
        if (across_[kY] == 1) return copy_lanes(x, places, inside, width, y);
      }
      for (Index i = 0, step = across_[kY]; i < width; ++i) y[i * step] = inside[i] ? x[places[i]] : 0;
    });
  }

  template <typename T, typename Stored>
  void blend(Host& host) const {
    const PerWorker<Signed<T>> resolved(host, plan_.by_rows ? 0 : 2 * kWidest * taps_);
    const PerWorker<T> weights(host, plan_.by_rows ? 0 : kWidest * taps_);
    for_each_row(host, [&](const Offsets& at, Index width, int worker, bool is_new) {
      if (plan_.by_rows) return blend_rows<T, Stored>(at, width);
      for (Index tap = 0; tap < taps_ && is_new; ++tap) {
        Signed<T>* places = resolved[worker] + 2 * tap * kWidest;
        resolve(at[kIndex] + tap * index_.strides[0], width, places, places + kWidest);
        const T* from = data_of<T>(weights_) + at[kWeights] + tap * weights_.strides[0];
        T* to = weights[worker] + tap * kWidest;
        load_matrix({const_cast<T*>(from), kDomain<T>, 0, across_[kWeights], 0}, {1, width, kWidest}, to);
      }
      blend_lanes<T, Stored>(at, width, resolved[worker], weights[worker]);
    });
  }

  template <typename T, typename Stored>
  ALWAYS_INLINE void blend_rows(const Offsets& at, Index width) const {
    using V = Vec<T>;
    const Stored* rows[kMostTaps];
    T weights[kMostTaps];
    Index count = 0;
    for (Index tap = 0; tap < taps_; ++tap) {
      const Index position = resolve_index(index_, at[kIndex] + tap * index_.strides[0], plan_.axis.size);
      if (position < 0) continue;
      rows[count] = data_of<Stored>(x_) + at[kX] + position * plan_.axis.stride;
      weights[count++] = data_of<T>(weights_)[at[kWeights] + tap * weights_.strides[0]];
    }
    Stored* y = data_of<Stored>(y_) + at[kY];
    for (Index i = 0; i < width; i += kLanes<T>) {
      V sum{};
      for (Index k = 0; k < count; ++k) sum = mul_add(weights[k], load<V>(rows[k] + i), sum);
      store(y + i, sum, width - i);
    }
  }

  template <typename T, typename Stored>
  void blend_lanes(const Offsets& at, Index width, const Signed<T>* resolved, const T* weights) const {
    using V = Vec<T>;
    using Lanes = Vec<Signed<T>>;
    const Stored* x = data_of<Stored>(x_) + at[kX];
    Stored* y = data_of<Stored>(y_) + at[kY];
    for (Index i = 0, taps = taps_, step = across_[kY]; i < width; i += kLanes<T>) {
      V sum{};
      for (Index tap = 0; tap < taps; ++tap) {
        const Lanes places = load<Lanes>(resolved + 2 * tap * kWidest + i),
                    inside = load<Lanes>(resolved + (2 * tap + 1) * kWidest + i);
        sum = inside ? mul_add(load<V>(weights + tap * kWidest + i), fetch<T>(x, places, inside), sum) : sum;
      }
      if (step == 1) {
        store(y + i, sum, width - i);
        continue;
      }
      const auto stored = as_stored<Stored>(sum);
      for (Index lane = 0; lane < std::min<Index>(kLanes<T>, width - i); ++lane)
        y[(i + lane) * step] = stored[lane];
    }
  }

  template <typename T, typename Stored>
  ALWAYS_INLINE static Vec<T> fetch(const Stored* x, Vec<Signed<T>> places, Vec<Signed<T>> inside) {
    if constexpr (std::is_same_v<Stored, Half>) {
      Halves halves;
      for (int lane = 0; lane < kLanes<T>; ++lane) halves[lane] = inside[lane] ? x[places[lane]] : 0;
      return widen(halves);
    } else {
      return gather(x, places, inside);
    }
  }

  const GatherPlan& plan_;
  const Offsets &across_, &down_;
  const Tensor &x_, &index_, &weights_, &y_;
  Index taps_;
};

}  // namespace

void prepare_gather(Planner& planner) {
  const Index axis = GatherParams::read(planner).axis;
  if (!planner.ok()) return;
  const Tensor &x = planner.inputs["x"], &index = planner.inputs["index"];
  const Tensor &weights = planner.inputs["weights"], &y = planner.outputs["y"];
  if (index.shape[0] > kMostTaps) planner.decline("a sample has at most 64 taps");
  if (!planner.ok() || !y) return;

  std::array<Index, kMaxRank> lines{};
  std::ranges::copy(x.strides, lines.begin());
  const Extent along{x.shape[axis], std::exchange(lines[axis], 0)};
  const Index* weight_strides = weights.is_present() ? weights.strides.data() + 1 : nullptr;
  GatherNest nest =
      GatherNest::over(y.shape, {y.strides.data(), lines.data(), index.strides.data() + 1, weight_strides},
                       [](Index) { return true; });
  const bool by_rows = nest[0].strides == GatherNest::Offsets{1, 1, 0, 0};
  nest.choose_tiles(kTaskElements, by_rows ? kTaskElements : kWidest);
  planner.keep(GatherPlan{nest, along, by_rows});
}

void run_gather(const Call& call, Host& host) { Gather(call).run(host); }

}  // namespace visionops::VISIONOPS_ISA
