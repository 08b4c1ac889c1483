#include "rois.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// The pixels of each bin between two corners. Every operation rounds to T, as trained models expect.
template <typename T>
void place_bins(T from, T to, Index limit, std::span<Range> bins) {
  const Index start = std::llround(from);
  const Index size = std::max<Index>(std::llround(to) - start + 1, 1);
  const T bin = static_cast<T>(size) / static_cast<T>(bins.size());
  for (Index p = 0; p < std::ssize(bins); ++p) {
    const Index first = std::floor(static_cast<T>(p) * bin);
    const Index end = std::ceil(static_cast<T>(p + 1) * bin);
    bins[p] = Range{start + first, start + end}.clipped(limit);
  }
}

// Calls body<Vectors>() with the vectors that `channels` take, which are four at most.
template <typename T, typename Body>
ALWAYS_INLINE void with_vectors(Index channels, const Body& body) {
  assert(channels > 0 && channels <= kMostRoiChannels<T>);
  switch (ceil_div(channels, kLanes<T>)) {
    case 1:
      return body.template operator()<1>();
    case 2:
      return body.template operator()<2>();
    case 3:
      return body.template operator()<3>();
    default:
      return body.template operator()<4>();
  }
}

// One box's bins, and where their results go.
template <typename T>
struct Pooling {
  std::span<const Range> rows, columns;
  // The box's image, from pixel (0, 0) on, as offsets into `x.data`.
  Patch<T> x;
  Index image_width;
  T* y;
  std::uint32_t* argmax;
  Index y_pitch, argmax_pitch;
  BinPrefetcher y_prefetcher, argmax_prefetcher = {};

  template <int Vectors, bool WithArgmax>
  void run() const {
    using V = Vec<T>;
    using Pixels = Vec<Signed<T>>;
    constexpr int N = kLanes<T>;
    Pooling box = *this;
    Index bin = 0;
    for (const Range down : box.rows) {
      for (const Range across : box.columns) {
        box.y_prefetcher.advance(1);
        if constexpr (WithArgmax) box.argmax_prefetcher.advance(1);
        const bool empty = down.size() == 0 || across.size() == 0;
        V best[Vectors];
        Pixels where[Vectors];
        UNROLLED for (int v = 0; v < Vectors; ++v) {
          best[v] = splat<V>(empty ? 0 : std::numeric_limits<float>::lowest());
          where[v] = splat<Pixels>(-1);
        }
        for (Index row = down.begin; row < down.end; ++row) {
          Index at = box.x.offset(0, row, across.begin);
          Pixels pixel = splat<Pixels>(row * box.image_width + across.begin);
          for (Index left = across.size(); left > 0; --left) {
            UNROLLED for (int v = 0; v < Vectors; ++v) {
              const V value = load<V>(box.x.data + at + v * N);
              if constexpr (WithArgmax) where[v] = value > best[v] ? pixel : where[v];
              best[v] = value > best[v] ? value : best[v];
            }
            at += box.x.column_step;
            pixel += 1;
          }
        }
        UNROLLED for (int v = 0; v < Vectors; ++v) {
          store(box.y + bin * box.y_pitch + v * N, best[v]);
          if constexpr (WithArgmax) store(box.argmax + bin * box.argmax_pitch + v * N, where[v]);
        }
        ++bin;
      }
    }
  }
};

// Each channel has a pixel of its own, so this is scalar. Neighbouring bins often share their maximum, and
// going along the channels keeps those additions from waiting for each other.
template <typename T>
ALWAYS_INLINE void add_at_maxima(const T* dy, const std::uint32_t* argmax, Index channels, Extent pixels,
                                 T* sums) {
  using Offsets = Vec<Index>;
  assert(channels <= kMostRoiChannels<T> && round_up(channels, kLanes<Index>) <= pixels.stride);
  Index offsets[kMostRoiChannels<T>];
  for (Index c = 0; c < channels; c += kLanes<Index>) {
    const Offsets pixel = load<Offsets>(argmax + c);
    store(offsets + c,
          (pixel < pixels.size ? pixel : splat<Offsets>(pixels.size)) * pixels.stride + iota<Offsets>() + c);
  }
  for (Index c = 0; c < channels; c += kLanes<Index>) {
    UNROLLED for (int lane = 0; lane < kLanes<Index>; ++lane) sums[offsets[c + lane]] += dy[c + lane];
  }
}

template <typename T>
void roi_pool(const RoiCall& call, Host& host) {
  const Index height = call.y.height;
  const Index width = call.y.width;
  const Rois<T> boxes(call, host);
  // A void box keeps empty bins.
  const Scratch<Range> bins(host, boxes.count() * (height + width));
  const auto rows = [&](Index i) { return std::span(bins.data() + i * (height + width), height); };
  const auto columns = [&](Index i) { return std::span(rows(i).data() + height, width); };
  parallel(host, 1,
           [&](Index, int) { std::fill_n(bins.data(), boxes.of_image(-1).end * (height + width), Range{}); });
  boxes.for_each(host, [&](Index i, const Roi<T>& box) {
    place_bins(box.top, box.bottom, call.x.height, rows(i));
    place_bins(box.left, box.right, call.x.width, columns(i));
  });

  const RoiForward<T> tasks(call, host, boxes, [&](Index i) {
    return Block{{},
                 {rows(i).front().begin, rows(i).back().end},
                 {columns(i).front().begin, columns(i).back().end},
                 {}};
  });
  const bool fills_vectors = call.x.channels % kLanes<T> == 0;
  const bool with_argmax = call.out.argmax.data;
  const Sink<T> y(host, Target::of(call.out.y, call.y), fills_vectors, height * width, tasks.width(),
                  tasks.count());
  const Sink<std::uint32_t> argmax(host, Target::of(call.out.argmax, call.y), fills_vectors,
                                   with_argmax ? height * width : 0, tasks.width(), tasks.count());
  tasks.run([&](Index i, Patch<T> x, Range channels, int worker) {
    const Block block = bins_of(call, boxes[i].index, channels);
    const Patch<T> values = y.open(block, worker);
    x.origin = x.offset(boxes[i].image, 0, 0);
    Pooling<T> pooling{rows(i),
                       columns(i),
                       x,
                       call.x.width,
                       values.first(block),
                       nullptr,
                       values.column_step,
                       0,
                       {call, call.out.y, block}};
    if (with_argmax) {
      const Patch<std::uint32_t> pixels = argmax.open(block, worker);
      pooling.argmax = pixels.first(block);
      pooling.argmax_pitch = pixels.column_step;
      pooling.argmax_prefetcher = {call, call.out.argmax, block};
      with_vectors<T>(channels.size(), [&]<int Vectors>() { pooling.template run<Vectors, true>(); });
      argmax.close(block, worker);
    } else {
      with_vectors<T>(channels.size(), [&]<int Vectors>() { pooling.template run<Vectors, false>(); });
    }
    y.close(block, worker);
  });
}

template <typename T>
void roi_pool_backward(const RoiCall& call, Host& host) {
  clear_unless_accumulating(host, call.out.rois);
  if (!call.out.x) return;
  const Index pixels = call.x.height * call.x.width;
  const Index bins = call.y.height * call.y.width;
  const Rois<T> boxes(call, host);
  const RoiBackward<T> tasks(call, host, boxes);
  const Index width = tasks.width();
  const ImageView argmax = ImageView::of(call.in.argmax, call.y);
  const PerWorker<std::uint32_t> tiles(host, argmax.empty() ? 0 : bins * width, tasks.count());
  tasks.run([&](Index, const Block& block, const Block& next, const T* dy, T* sums, int worker) {
    read_tile(argmax.crop(block), tiles[worker], width);

    const std::uint32_t* where = tiles[worker];
    BinPrefetcher next_dy(call, call.in.dy, next);
    BinPrefetcher next_argmax(call, call.in.argmax, next);
    for (Index bin = 0; bin < bins; ++bin) {
      next_dy.advance(1);
      next_argmax.advance(1);
      add_at_maxima(dy + bin * width, where + bin * width, block.channels.size(), {pixels, width}, sums);
    }
  });
}

}  // namespace

void prepare_roi_pool(Planner& planner) { planner.keep(RoiParams::read(planner)); }

void run_roi_pool(const Call& call, Host& host) {
  const RoiCall named(call);
  with_float_type(named.dtype, [&]<typename T>() { roi_pool<T>(named, host); });
}

void run_roi_pool_backward(const Call& call, Host& host) {
  const RoiCall named(call);
  with_float_type(named.dtype, [&]<typename T>() { roi_pool_backward<T>(named, host); });
}

}  // namespace visionops::VISIONOPS_ISA
