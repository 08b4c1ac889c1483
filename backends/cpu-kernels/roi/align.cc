// roiAlign in two passes: from the rows of x that a box reads to its columns of bins, and from those down to
// its rows of bins. Each pass keeps one bin's taps in registers while it goes along the other axis.
#include "align_taps.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Joins each of `count` results to the pixels at a bin's taps.
template <typename T>
struct Blend {
  T* pixels;
  // Pixel 0 may lie outside the memory at `pixels`, and a box that reads nothing may have none.
  Index origin, tap_step;
  // Result i has its pixels lines[i], or else i, times `line_step` further on.
  const std::int32_t* lines;
  Index line_step;
  T* results;
  Index result_step, count, channels;

  // Forward sets the results. Backward adds their shares to the pixels.
  template <bool Backward>
  void run(std::span<const Tap<T>> taps) const {
    for (std::size_t done = 0; done == 0 || done < taps.size(); done += kTapsAtOnce) {
      switch (taps.size() - done) {
        case 0:
          run<Backward, 0>(taps.data(), false);
          break;
        case 1:
          run<Backward, 1>(&taps[done], done > 0);
          break;
        case 2:
          run<Backward, 2>(&taps[done], done > 0);
          break;
        case 3:
          run<Backward, 3>(&taps[done], done > 0);
          break;
        default:
          run<Backward, kTapsAtOnce>(&taps[done], done > 0);
      }
    }
  }

 private:
  // What two samples a side give, which is the usual setting.
  static constexpr int kTapsAtOnce = 4;

  template <bool Backward, int Taps>
  void run(const Tap<T>* taps, bool accumulate) const {
    using V = Vec<T>;
    // The loop over channels runs at least once.
    assert(channels > 0);
    std::array<V, Taps> weights;
    std::array<Index, Taps> offsets;
    UNROLLED for (int t = 0; t < Taps; ++t) {
      weights[t] = splat<V>(taps[t].weight);
      offsets[t] = origin + taps[t].pixel * tap_step;
    }
    const Blend blend = *this;
    for (Index i = 0; i < blend.count; ++i) {
      Index at = (blend.lines ? blend.lines[i] : i) * blend.line_step;
      T* result = blend.results + i * blend.result_step;
      T* const end = result + blend.channels;
      do {
        V value = Backward || accumulate ? load<V>(result) : V{};
        UNROLLED for (int t = 0; t < Taps; ++t) {
          T* pixel = blend.pixels + (at + offsets[t]);
          if constexpr (Backward) {
            store(pixel, mul_add(weights[t], value, load<V>(pixel)));
          } else {
            value = mul_add(weights[t], load<V>(pixel), value);
          }
        }
        if constexpr (!Backward) store(result, value);
        at += kLanes<T>;
        result += kLanes<T>;
      } while (result < end);
    }
  }
};

// Some channels of one box. `halfway` has a pixel for each of its lines and each column of bins.
template <typename T>
struct Alignment {
  const BoxTaps<T>& taps;
  // The box's image, from pixel (0, 0) on.
  Patch<T> x;
  T *halfway, *y;
  Index y_pitch, channels;

  void forward(BinPrefetcher prefetcher) const {
    for (Index column = 0; column < width(); ++column) {
      prefetcher.advance(taps.rows.size());
      across(column).template run<false>(taps.columns[column]);
    }
    for (Index row = 0; row < std::ssize(taps.rows); ++row) down(row).template run<false>(taps.rows[row]);
  }

  void backward(BinPrefetcher prefetcher) const {
    std::fill_n(halfway, taps.lines.size() * width() * pitch(), T{});
    for (Index row = 0; row < std::ssize(taps.rows); ++row) down(row).template run<true>(taps.rows[row]);
    for (Index column = 0; column < width(); ++column) {
      prefetcher.advance(taps.rows.size());
      across(column).template run<true>(taps.columns[column]);
    }
  }

 private:
  Index width() const { return taps.columns.size(); }
  Index pitch() const { return round_up(channels, kLanes<T>); }

  Blend<T> across(Index column) const {
    return {x.data,
            x.origin,
            x.column_step,
            taps.lines.data(),
            x.row_step,
            halfway + column * pitch(),
            width() * pitch(),
            std::ssize(taps.lines),
            channels};
  }
  Blend<T> down(Index row) const {
    return {halfway, 0,       width() * pitch(), nullptr, pitch(), y + row * width() * y_pitch,
            y_pitch, width(), channels};
  }
};

template <typename T>
void roi_align(const RoiCall& call, Host& host) {
  const Rois<T> boxes(call, host);
  const AlignTaps<T> taps(call, host, boxes);
  const RoiForward<T> tasks(call, host, boxes, [&](Index i) { return taps[i].reach; });
  const Sink<T> y(host, Target::of(call.out.y, call.y), call.x.channels % kLanes<T> == 0,
                  call.y.height * call.y.width, tasks.width(), tasks.count());
  const PerWorker<T> halfway(host, taps.most_lines() * call.y.width * tasks.width(), tasks.count());
  tasks.run([&](Index i, Patch<T> x, Range channels, int worker) {
    const Block block = bins_of(call, boxes[i].index, channels);
    const Patch<T> bins = y.open(block, worker);
    x.origin = x.offset(boxes[i].image, 0, 0);
    const Alignment<T> box{taps[i], x, halfway[worker], bins.first(block), bins.column_step, channels.size()};
    box.forward({call, call.out.y, block});
    y.close(block, worker);
  });
}

template <typename T>
void roi_align_backward(const RoiCall& call, Host& host) {
  const Rois<T> boxes(call, host);
  const AlignTaps<T> taps(call, host, boxes);
  const RoiBackward<T> tasks(call, host, boxes);
  const Index width = tasks.width();
  const PerWorker<T> halfway(host, taps.most_lines() * call.y.width * width, tasks.count());
  tasks.run([&](Index i, const Block& block, const Block& next, T* dy, T* sums, int worker) {
    const Patch<T> dx{sums, 0, 0, call.x.width * width, width};
    Alignment<T>{taps[i], dx, halfway[worker], dy, width, block.channels.size()}.backward(
        {call, call.in.dy, next});
  });
}

}  // namespace

void prepare_roi_align(Planner& planner) { planner.keep(RoiParams::read(planner)); }

void run_roi_align(const Call& call, Host& host) {
  const RoiCall named(call);
  with_float_type(named.dtype, [&]<typename T>() { roi_align<T>(named, host); });
}

void run_roi_align_backward(const Call& call, Host& host) {
  const RoiCall named(call);
  with_float_type(named.dtype, [&]<typename T>() { roi_align_backward<T>(named, host); });
}

}  // namespace visionops::VISIONOPS_ISA
