#include "tile.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Pixels that are evenly spaced in the view.
struct Run {
  Index offset, first_pixel;
  Extent pixels;
};

// Runs are as long as the strides allow, so that small planes still fill vectors.
template <typename Body>
ALWAYS_INLINE void for_each_run(const ImageView& view, const Body& body) {
  Extent inner = view.columns;
  Extent outer[] = {view.rows, view.batch};
  for (Extent& next : outer) {
    if (inner.size == 1) inner.stride = next.stride;
    if (next.size > 1 && next.stride != inner.size * inner.stride) break;
    inner.size *= next.size;
    next.size = 1;
  }
  Index pixel = 0;
  for (Index n = 0; n < outer[1].size; ++n) {
    for (Index row = 0; row < outer[0].size; ++row) {
      body(Run{view.origin + n * outer[1].stride + row * outer[0].stride, pixel, inner});
      pixel += inner.size;
    }
  }
}

// Whether a run is as dense as its tile, so that the two can be copied as one long pixel.
bool lie_alike(Extent pixels, Extent channels, Index pitch) {
  return pitch == channels.size && pixels.stride == pitch && (channels.stride == 1 || channels.size == 1);
}

// Visits a planar run in squares of one vector each way. Whole squares get their sizes as constants.
template <int N, typename Body>
ALWAYS_INLINE void for_each_square(Index pixels, Index channels, const Body& body) {
  constexpr std::integral_constant<Index, N> kWhole;
  for (Index c = 0; c < channels; c += N) {
    Index p = 0;
    if (c + N <= channels) {
      for (; p + N <= pixels; p += N) body(p, c, kWhole, kWhole);
    }
    for (; p < pixels; p += N) body(p, c, std::min<Index>(N, pixels - p), std::min<Index>(N, channels - c));
  }
}

// Packs a picture's few planes into pixels, for which a whole square would be mostly empty. Gives the number
// of pixels done.
template <int Planes, typename Stored>
Index interleave(const Stored* from, Index pixels, Index plane_step, float* tile) {
  using V = Vec<float>;
  constexpr int N = kLanes<float>;
  Index p = 0;
  for (; p + N <= pixels; p += N) {
    V planes[Planes];
    UNROLLED for (int c = 0; c < Planes; ++c) planes[c] = load<V>(from + c * plane_step + p);
    UNROLLED for (int v = 0; v < Planes; ++v) {
      const auto place = iota<Vec<std::int32_t>>() + v * N;
      V values = permute(planes[0], place / Planes);
      UNROLLED for (int c = 1; c < Planes; ++c) values =
          place % Planes == c ? permute(planes[c], place / Planes) : values;
      store(tile + p * Planes + v * N, values);
    }
  }
  return p;
}

template <typename T, typename Stored>
void read_run(const Stored* from, Extent pixels, Extent channels, T* tile, Index pitch) {
  using V = Vec<T>;
  constexpr int N = kLanes<T>;
  if (lie_alike(pixels, channels, pitch)) {
    channels = {pixels.size * channels.size, 1};
    pixels = {};
    pitch = channels.size;
  }
  const Index padded = round_up(channels.size, N);
  const Index filled = padded <= pitch ? padded : channels.size;
  if (channels.stride == 1) {
    for (Index p = 0; p < pixels.size; ++p, from += pixels.stride, tile += pitch) {
      Index c = 0;
      for (; c + N <= channels.size; c += N) store(tile + c, load<V>(from + c));
      if (c < channels.size) store(tile + c, keep_first(load<V>(from + c), channels.size - c), filled - c);
    }
  } else if (pixels.stride == 1) {
    if constexpr (std::is_same_v<T, float>) {
      if (pitch == channels.size && (pitch == 3 || (pitch == 4 && N > 4))) {
        const Index done = (pitch == 3 ? interleave<3, Stored>
                                       : interleave<4, Stored>)(from, pixels.size, channels.stride, tile);
        from += done;
        tile += done * pitch;
        pixels.size -= done;
      }
    }
    for_each_square<N>(pixels.size, channels.size, [&](Index p, Index c, auto width, auto depth) {
      V square[N];
      UNROLLED for (int i = 0; i < N; ++i) square[i] =
          i < depth ? load<V>(from + (c + i) * channels.stride + p) : V{};
      transpose(square);
      const Index lanes = depth == N ? N : filled - c;
      UNROLLED for (int i = 0; i < N; ++i) {
        if (i < width) store(tile + (p + i) * pitch + c, square[i], lanes);
      }
    });
  } else {
    for (Index p = 0; p < pixels.size; ++p, from += pixels.stride, tile += pitch) {
      for (Index c = 0; c < channels.size; ++c) tile[c] = load<V>(from + c * channels.stride)[0];
      std::fill(tile + channels.size, tile + filled, T{});
    }
  }
}

// Calls put(offset in the view, values, count) for vectors along whichever axis is adjacent in the view.
template <typename T, typename Put>
void write_run(const T* tile, Index pitch, Run run, Extent channels, const Put put) {
  using V = Vec<T>;
  constexpr int N = kLanes<T>;
  tile += run.first_pixel * pitch;
  if (lie_alike(run.pixels, channels, pitch)) {
    channels = {run.pixels.size * channels.size, 1};
    run.pixels = {};
  }
  if (channels.stride == 1) {
    for (Index p = 0, at = run.offset; p < run.pixels.size; ++p, at += run.pixels.stride, tile += pitch) {
      Index c = 0;
      for (; c + N <= channels.size; c += N) put(at + c, load<V>(tile + c), N);
      if (c < channels.size) put(at + c, load<V>(tile + c), channels.size - c);
    }
  } else if (run.pixels.stride == 1) {
    for_each_square<N>(run.pixels.size, channels.size, [&](Index p, Index c, auto width, auto depth) {
      V square[N];
      UNROLLED for (int i = 0; i < N; ++i) square[i] = i < width ? load<V>(tile + (p + i) * pitch + c) : V{};
      transpose(square);
      UNROLLED for (int i = 0; i < N; ++i) {
        if (i < depth) put(run.offset + (c + i) * channels.stride + p, square[i], width);
      }
    });
  } else {
    for (Index p = 0, at = run.offset; p < run.pixels.size; ++p, at += run.pixels.stride, tile += pitch) {
      for (Index c = 0; c < channels.size; ++c) put(at + c * channels.stride, splat<V>(tile[c]), 1);
    }
  }
}

// Out of line, or each of a square's stores would carry a copy.
template <typename Stored, typename V>
[[gnu::noinline]] void finish(const Target& to, Index at, V values, Index count) {
  Stored* result = static_cast<Stored*>(to.view.data) + at;
  if (to.residual) values += load<V>(static_cast<const Stored*>(to.residual) + at);
  const Curve& curve = to.epilogue.curve;
  if (!curve.is_plain()) {
    alignas(V) Element<V> lanes[kLanesOf<V>];
    store(lanes, values);
    apply_curve(curve, lanes, 1);
    values = load<V>(lanes);
  } else if (curve.kind == Curve::kClamp) {
    values = clamp(values, splat<V>(curve.a), splat<V>(curve.b));
  }
  store(result, to.accumulate ? values + load<V>(result) : values, count);
}

}  // namespace

ImageView ImageView::of(const Tensor& tensor, const Image& image) {
  ImageView view{tensor.data, tensor.dtype, {image.batch}, {image.height}, {image.width}, {image.channels}};
  // The product of an empty image's other sizes may overflow.
  if (view.empty()) return view;
  view.columns.stride = image.channels_last ? image.channels : 1;
  view.rows.stride = image.width * view.columns.stride;
  view.channels.stride = image.channels_last ? 1 : image.height * image.width;
  view.batch.stride = image.channels * image.height * image.width;
  return view;
}

void prefetch(const ImageView& view) {
  if (view.empty()) return;
  const Index size = size_of(view.dtype);
  for_each_run(view, [&](const Run& run) {
    auto [along, across] = view.channels.stride == 1 ? std::pair(view.channels, run.pixels)
                                                     : std::pair(run.pixels, view.channels);
    if (across.stride == along.size) {
      along.size *= across.size;
      across.size = 1;
    }
    for (Index i = 0; i < across.size; ++i) {
      const auto start =
          reinterpret_cast<std::uintptr_t>(view.data) + (run.offset + i * across.stride) * size;
      for (auto line = start & -kCacheLine; line < start + along.size * size; line += kCacheLine) {
        prefetch_line(line);
      }
    }
  });
}

template <typename T>
void read_tile(const ImageView& from, T* tile, Index pitch) {
  if (from.empty()) return;
  assert(from.data && (pitch >= from.channels.size || from.pixels() == 1));
  with_stored<T>(from.data, from.dtype, [&](const auto* data) {
    for_each_run(from, [&](const Run& run) {
      read_run(data + run.offset, run.pixels, from.channels, tile + run.first_pixel * pitch, pitch);
    });
  });
}

template <typename T>
void write_tile(const T* tile, Index pitch, const Target& to) {
  using V = Vec<T>;
  assert((to.view.empty() || to.view.data) && !to.epilogue.program);
  const auto write = [&](const auto& put) {
    for_each_run(to.view, [&](const Run& run) { write_run(tile, pitch, run, to.view.channels, put); });
  };
  with_stored<T>(to.view.data, to.view.dtype, [&]<typename Stored>(Stored* data) {
    if (to.accumulate || to.residual || !to.epilogue.curve.is_identity()) {
      write([&to](Index at, V values, Index count) { finish<Stored>(to, at, values, count); });
    } else {
      write([data](Index at, V values, Index count) { store(data + at, values, count); });
    }
  });
}

template <typename T>
void stage(Host& host, const ImageView& from, const ImageView& to) {
  // Enough to pay for a task, and few enough that small images still have several.
  constexpr Index kTaskPixels = 256;
  assert(to.is_tile<T>() && to.pixels() == from.pixels());
  const Split rows = Split::at_most(from.rows.size, kTaskPixels / from.columns.size);
  const bool dense = to.rows.stride == to.columns.size * to.columns.stride;
  parallel(host, from.batch.size * rows.parts, [&](Index task, int) {
    const Range part = rows[task % rows.parts];
    const Index n = task / rows.parts;
    const Index together = dense ? part.size() : 1;
    for (Index row = part.begin; row < part.end; row += together) {
      const Block block{{n, n + 1}, {row, row + together}, {0, from.columns.size}, {0, from.channels.size}};
      read_tile(from.crop(block), static_cast<T*>(to.data) + to.crop(block).origin, to.columns.stride);
    }
  });
}

template void read_tile(const ImageView&, float*, Index);
template void read_tile(const ImageView&, double*, Index);
template void read_tile(const ImageView&, std::uint32_t*, Index);
template void read_tile(const ImageView&, std::uint64_t*, Index);
template void write_tile(const float*, Index, const Target&);
template void write_tile(const double*, Index, const Target&);
template void write_tile(const std::uint32_t*, Index, const Target&);
template void write_tile(const std::uint64_t*, Index, const Target&);
template void stage<float>(Host&, const ImageView&, const ImageView&);
template void stage<double>(Host&, const ImageView&, const ImageView&);
template void stage<std::uint32_t>(Host&, const ImageView&, const ImageView&);
template void stage<std::uint64_t>(Host&, const ImageView&, const ImageView&);

}  // namespace visionops::VISIONOPS_ISA
