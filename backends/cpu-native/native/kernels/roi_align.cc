#include "operators.h"
#include "roi_align_taps.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// One box's bins, and the two sides that they join.
template <typename T>
struct Alignment {
  using V = Vec<T>;
  using Bin = typename AlignTaps<T>::Bin;
  static constexpr int N = kLanes<T>;

  std::span<const Bin> rows, columns;
  // The box's image, from pixel (0, 0) on.
  Patch<T> x;
  T* y;
  Index y_pitch;

  template <int Vectors>
  void gather() const {
    Alignment box = *this;
    for (const Bin down : box.rows) {
      for (const Bin across : box.columns) {
        V sums[Vectors] = {};
        for (const Tap<T> row : down) {
          V along[Vectors] = {};
          for (const Tap<T> column : across) {
            const T* pixel = box.x.data + box.x.offset(0, row.pixel, column.pixel);
            UNROLLED for (int v = 0; v < Vectors; ++v) along[v] =
                mul_add(column.weight, load<V>(pixel + v * N), along[v]);
          }
          UNROLLED for (int v = 0; v < Vectors; ++v) sums[v] = mul_add(row.weight, along[v], sums[v]);
        }
        UNROLLED for (int v = 0; v < Vectors; ++v) store(box.y + v * N, sums[v]);
        box.y += box.y_pitch;
      }
    }
  }

  template <int Vectors>
  void scatter() const {
    Alignment box = *this;
    for (const Bin down : box.rows) {
      for (const Bin across : box.columns) {
        for (const Tap<T> row : down) {
          V along[Vectors];
          UNROLLED for (int v = 0; v < Vectors; ++v) along[v] = row.weight * load<V>(box.y + v * N);
          for (const Tap<T> column : across) {
            T* pixel = box.x.data + box.x.offset(0, row.pixel, column.pixel);
            UNROLLED for (int v = 0; v < Vectors; ++v)
                store(pixel + v * N, mul_add(column.weight, along[v], load<V>(pixel + v * N)));
          }
        }
        box.y += box.y_pitch;
      }
    }
  }
};

}  // namespace

template <typename T>
void roi_align(const Call& call, Host& host) {
  const Boxes<T> boxes(call, host);
  const AlignTaps<T> taps(call, host, boxes);
  const RoiForward<T> tasks(call, host, boxes, [&](Index i) { return taps.reach(i); });
  const Sink<T> y(host, Target::of(call.out.y, call.y), call.x.channels % kLanes<T> == 0,
                  call.y.height * call.y.width, tasks.width());
  tasks.run([&](Index i, Patch<T> x, Range channels, int worker) {
    const Box block = bins_of(call, boxes[i].index, channels);
    const Patch<T> bins = y.open(block, worker);
    x.origin = x.offset(boxes[i].image, 0, 0);
    const Alignment<T> box{taps.rows(i), taps.columns(i), x, bins.first(block), bins.column_step};
    with_vectors<T>(channels.size(), [&]<int Vectors>() { box.template gather<Vectors>(); });
    y.close(block, worker);
  });
}

template <typename T>
void roi_align_backward(const Call& call, Host& host) {
  const Boxes<T> boxes(call, host);
  const AlignTaps<T> taps(call, host, boxes);
  const Index width = roi_channels<T>(call.x.channels, call.x.height * call.x.width, host.threads());
  const View dy = View::of(call.in.dy, call.y);
  const PerWorker<T> tiles(host, dy.empty() ? 0 : call.y.height * call.y.width * width);
  roi_backward<T>(call, host, width, false, [&](Index n, Range channels, T* sums, int worker) {
    const Patch<T> dx{sums, 0, 0, call.x.width * width, width};
    const Range positions = boxes.of_image(n);
    for (Index i = positions.begin; i < positions.end; ++i) {
      read_tile(dy.crop(bins_of(call, boxes[i].index, channels)), tiles[worker], width);
      const Alignment<T> box{taps.rows(i), taps.columns(i), dx, tiles[worker], width};
      with_vectors<T>(channels.size(), [&]<int Vectors>() { box.template scatter<Vectors>(); });
    }
  });
}

template RunKernel roi_align<float>;
template RunKernel roi_align<double>;
template RunKernel roi_align_backward<float>;
template RunKernel roi_align_backward<double>;

}  // namespace visionops::VISIONOPS_ISA
