// window@1 and @2: pooling and resizing. For each row of y, x's rows are first combined into one, which stays
// in cache, and then the windows along that.
#include "../common/math.h"
#include "nest.h"
#include "window_plan.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Short rows go through each table together, as many as stay in L1.
constexpr Index kGroupBytes = 16 << 10, kMostGrouped = 32;
// A colour pixel's sum is one chain of FMAs, so this many rows run side by side to hide their latency.
constexpr int kColourRows = 4;

template <typename T, bool Max>
class Separable {
  using V = Vec<T>;
  static constexpr int N = kLanes<T>;

 public:
  Separable(const WindowPlan& plan, const ImageView& x, const ImageView& y, Host& host)
      : plan_(plan),
        x_(x),
        y_(y),
        planes_(x.channels.size / plan.depth),
        x_length_(x.columns.size * plan.depth),
        y_length_(y.columns.size * plan.depth),
        // A permute reads two vectors from its base on.
        x_pitch_(round_up(x_length_, N) + 2 * N),
        y_pitch_(round_up(y_length_, N)),
        group_(plan.lane_taps
                   ? std::clamp<Index>(kGroupBytes / sizeof(T) / (x_pitch_ + y_pitch_), 1, kMostGrouped)
                   : least_group()),
        tasks_(Split::at_most(
            y.batch.size * planes_ * y.rows.size,
            std::max(least_group(), kTaskElements / (x_length_ * plan.rows.most_taps + y_length_)))),
        reads_in_place_(is_tile<T>(line_of(x, 0), shape_of(x))),
        reads_bytes_(kHasPixelPaths && x.dtype == DType::kUint8 && x.columns.stride == plan.depth),
        writes_in_place_(plan.lane_taps ? is_tile<T>(line_of(y, 0), shape_of(y)) : y.is_tile<T>()),
        staged_(host, reads_in_place_ || reads_bytes_ ? 0 : plan.rows.most_taps * x_pitch_, tasks_.parts),
        combined_(host, group_ * x_pitch_, tasks_.parts),
        results_(host, writes_in_place_ ? 0 : group_ * y_pitch_, tasks_.parts) {}

  void run(Host& host) const {
    parallel(host, tasks_.parts, [&](Index task, int worker) { run(tasks_[task], worker); });
  }

 private:
  static V identity() { return splat<V>(Max ? -std::numeric_limits<T>::infinity() : 0); }

  // Only float32 is ever read from bytes.
  static constexpr bool kHasColours = kHasPixelPaths && std::is_same_v<T, float> && !Max;

  bool by_colours() const { return kHasColours && plan_.by_colours; }
  Index least_group() const { return by_colours() ? kColourRows : 1; }

  TileShape shape_of(const ImageView& image) const {
    if (plan_.depth == 1) return {1, image.columns.size, image.columns.size};
    return {image.columns.size, plan_.depth, plan_.depth};
  }
  Matrix line_of(const ImageView& image, Index offset) const {
    if (plan_.depth == 1) return {image.data, image.dtype, offset, image.columns.stride, 0};
    return {image.data, image.dtype, offset, image.channels.stride, image.columns.stride};
  }

  void run(Range lines, int worker) const {
    Index row = lines.begin % y_.rows.size, plane = lines.begin / y_.rows.size % planes_,
          n = lines.begin / y_.rows.size / planes_;
    for (Index first = lines.begin; first < lines.end; first += group_) {
      const Index count = std::min(group_, lines.end - first);
      const T* from[kMostGrouped];
      T* to[kMostGrouped];
      Index places[kMostGrouped];
      for (Index i = 0; i < count; ++i) {
        from[i] = combine_rows(n * x_.batch.stride + plane * x_.channels.stride, row,
                               combined_[worker] + i * x_pitch_, worker);
        places[i] = n * y_.batch.stride + plane * y_.channels.stride + row * y_.rows.stride;
        to[i] = writes_in_place_ ? static_cast<T*>(y_.data) + places[i] : results_[worker] + i * y_pitch_;
        if (++row < y_.rows.size) continue;
        row = 0;
        if (++plane < planes_) continue;
        plane = 0;
        ++n;
      }
      if (plan_.lane_taps) {
        across_lanes(from, to, count);
      } else if (by_colours()) {
        across_colours(from, to, count);
      } else {
        across_pixels(from[0], to[0]);
      }
      for (Index i = 0; i < count && !writes_in_place_; ++i)
        store_matrix(to[i], shape_of(y_), line_of(y_, places[i]));
    }
  }

  // Combines `taps` arrays of `length` elements, which lie `step` apart.
  template <typename Stored>
  ALWAYS_INLINE static void blend(const Stored* from, Index step, Index taps, const T* weights, Index length,
                                  T* to) {
    const auto vectors = [&]<int Count>(Index i) {
      V totals[Count];
      UNROLLED for (V& total : totals) total = identity();
      for (Index k = 0; k < taps; ++k) {
        if constexpr (sizeof(Stored) == 1) {
          // A photo streams from memory in more rows at once than the hardware prefetches.
          prefetch_line(reinterpret_cast<std::uintptr_t>(from + i) + (k + taps) * step);
        } else if (!Max && weights[k] == 0) {
          continue;
        }
        UNROLLED for (int v = 0; v < Count; ++v) {
          const V value = load<V>(from + k * step + i + v * N);
          totals[v] = Max ? maximum(value, totals[v]) : mul_add(weights[k], value, totals[v]);
        }
      }
      UNROLLED for (int v = 0; v < Count; ++v) store(to + i + v * N, totals[v], Count > 1 ? N : length - i);
    };
    Index i = 0;
    for (; i + 4 * N <= length; i += 4 * N) vectors.template operator()<4>(i);
    for (; i < length; i += N) vectors.template operator()<1>(i);
  }

  static const T* weights_of(const WindowTaps& taps, Index window) {
    return static_cast<const T*>(taps.weights) + taps.first_weight[window];
  }

  const T* combine_rows(Index plane, Index row, T* to, int worker) const {
    const WindowTaps& taps = plan_.rows;
    const Index first = plane + taps.first[row] * x_.rows.stride, count = taps.count[row];
    Index step = taps.step * x_.rows.stride;
    if constexpr (kHasColours) {
      if (reads_bytes_) {
        blend(static_cast<const std::uint8_t*>(x_.data) + first, step, count, weights_of(taps, row),
              x_length_, to);
        return to;
      }
    }
    const T* from = reads_in_place_ ? static_cast<const T*>(x_.data) + first : staged_[worker];
    if (!reads_in_place_) {
      for (Index k = 0; k < count; ++k)
        load_matrix(line_of(x_, first + k * step), shape_of(x_), staged_[worker] + k * x_pitch_);
      step = x_pitch_;
    }
    // A nearest neighbour's row is x's own.
    if (count == 1 && !plan_.lane_taps && !by_colours() && (Max || *weights_of(taps, row) == 1)) return from;
    blend(from, step, count, weights_of(taps, row), x_length_, to);
    return to;
  }

  void across_pixels(const T* from, T* to) const {
    const WindowTaps taps = plan_.columns;
    const Index depth = plan_.depth, pitch = writes_in_place_ ? y_.columns.stride : depth;
    for (Index i = 0, width = y_.columns.size; i < width; ++i)
      blend(from + taps.first[i] * depth, taps.step * depth, taps.count[i], weights_of(taps, i), depth,
            to + i * pitch);
  }

  // A pixel is a vector of four lanes, of which the last may be the next pixel's.
  void across_colours(const T* const* from, T* const* to, Index lines) const {
    if constexpr (kHasColours) {
      using Pixel = Vec<T, 4>;
      const WindowTaps taps = plan_.columns;
      const Index depth = plan_.depth, step = taps.step * depth,
                  pitch = writes_in_place_ ? y_.columns.stride : depth;
      const T* rows[kColourRows];
      UNROLLED for (Index line = 0; line < kColourRows; ++line) rows[line] = from[std::min(line, lines - 1)];
      for (Index i = 0, width = y_.columns.size; i < width; ++i) {
        const T* weights = weights_of(taps, i);
        Pixel totals[kColourRows] = {};
        for (Index k = 0, at = taps.first[i] * depth; k < taps.count[i]; ++k, at += step) {
          if (weights[k] == 0) continue;
          UNROLLED for (int line = 0; line < kColourRows; ++line) totals[line] =
              mul_add(weights[k], load<Pixel>(rows[line] + at), totals[line]);
        }
        UNROLLED for (int line = 0; line < kColourRows; ++line) {
          if (line < lines) store(to[line] + i * pitch, totals[line], depth);
        }
      }
    }
  }

  void across_lanes(const T* const* from, T* const* to, Index lines) const {
    const auto* all = static_cast<const LaneTaps<T>*>(plan_.lane_taps);
    const Index step = plan_.columns.step * plan_.depth, length = y_length_;
    for (Index i = 0; i < length; i += N) {
      const LaneTaps<T> lanes = all[i / N];
      const auto combine = [&](const auto& fetch) {
        for (Index line = 0; line < lines; ++line) {
          V total = identity();
          const T* first = from[line] + lanes.base;
          for (Signed<T> k = 0; k < lanes.most_taps; ++k) {
            const V value = fetch(first + k * step, lanes.counts > k);
            if constexpr (Max) {
              total = maximum(lanes.counts > k ? value : identity(), total);
            } else {
              total = lanes.weights[k] != 0 ? mul_add(lanes.weights[k], value, total) : total;
            }
          }
          store(to[line] + i, total, length - i);
        }
      };
      if (lanes.is_compact) {
        combine(
            [&](const T* base, auto) { return permute(load<V>(base), load<V>(base + N), lanes.offsets); });
      } else {
        combine([&](const T* base, auto wanted) { return gather(base, lanes.offsets, wanted); });
      }
    }
  }

  const WindowPlan& plan_;
  ImageView x_, y_;
  Index planes_, x_length_, y_length_, x_pitch_, y_pitch_, group_;
  Split tasks_;
  bool reads_in_place_, reads_bytes_, writes_in_place_;
  PerWorker<T> staged_, combined_, results_;
};

// Which tap wins depends on the order of all, so this is not separable. Vectors run along adjacent channels.
template <typename T, typename Stored>
void find_maxima(const WindowPlan& plan, const Stored* x, std::int32_t* y, Host& host) {
  using V = Vec<T>;
  using Pixels = Vec<Signed<T>>;
  const Index lanes = plan.x.channels.stride == 1 && plan.y.channels.stride == 1 ? kLanes<T> : 1;
  const Index groups = ceil_div(plan.y.channels.size, lanes), height = plan.y.rows.size;
  const Split lines =
      Split::at_most(plan.y.batch.size * groups * height, kTaskElements / 8 / plan.y.columns.size);
  parallel(host, lines.parts, [&](Index task, int) {
    for (Index line = lines[task].begin; line < lines[task].end; ++line) {
      const Index row = line % height, channel = line / height % groups * lanes, n = line / height / groups;
      const Index plane = n * plan.x.batch.stride + channel * plan.x.channels.stride;
      std::int32_t* to =
          y + n * plan.y.batch.stride + channel * plan.y.channels.stride + row * plan.y.rows.stride;
      for (Index column = 0; column < plan.y.columns.size; ++column) {
        V best{};
        Pixels where = splat<Pixels>(-1);
        for (Index i = 0; i < plan.rows.count[row]; ++i) {
          for (Index j = 0; j < plan.columns.count[column]; ++j) {
            const Index down = plan.rows.first[row] + i * plan.rows.step,
                        across = plan.columns.first[column] + j * plan.columns.step;
            const V value = load<V>(x + plane + down * plan.x.rows.stride + across * plan.x.columns.stride);
            const Pixels wins = (where < 0) | ((best == best) & ~(value <= best));
            best = wins ? value : best;
            where = wins ? splat<Pixels>(down * plan.x.columns.size + across) : where;
          }
        }
        store(to + column * plan.y.columns.stride, where, std::min(lanes, plan.y.channels.size - channel));
      }
    }
  });
}

}  // namespace

void run_window(const Call& call, Host& host) {
  const auto& plan = call.state<WindowPlan>();
  ImageView x = plan.x, y = plan.y;
  x.data = call.inputs["x"].data;
  y.data = call.outputs["y"].data;
  // Every build has float64 here, since int32 is pooled in it.
  with_float_type<true>(x.dtype, [&]<typename T>() {
    if (plan.combine == WindowPlan::kSum) return Separable<T, false>(plan, x, y, host).run(host);
    if (plan.combine == WindowPlan::kMax) return Separable<T, true>(plan, x, y, host).run(host);
    with_stored<T>(x.data, x.dtype, [&](const auto* data) {
      find_maxima<T>(plan, data, static_cast<std::int32_t*>(y.data), host);
    });
  });
}

}  // namespace visionops::VISIONOPS_ISA
