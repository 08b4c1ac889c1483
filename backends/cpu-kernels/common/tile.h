// Kernels compute on tiles: pixels in row-major order, each with its channels adjacent, in the compute type.
// Layouts and stored types end here, in the copies between a tensor and a tile.
#pragma once

#include "addon/native/operators/image.h"
#include "finish.h"
#include "work.h"

namespace visionops::VISIONOPS_ISA {

// The dtype of a compute type. Integers compute unsigned, where wrapping is defined.
template <typename T>
constexpr DType kDType = std::is_same_v<T, float>    ? DType::kFloat32
                         : std::is_same_v<T, double> ? DType::kFloat64
                         : sizeof(T) == 4            ? DType::kInt32
                                                     : DType::kInt64;

// Calls body with `data` as a pointer to the type that it is stored in: T, or the narrower one that T serves.
template <typename T, typename Body>
ALWAYS_INLINE void with_stored(void* data, DType dtype, const Body& body) {
  if constexpr (sizeof(T) == 4) {
    using Narrow = std::conditional_t<std::is_same_v<T, float>, Half, std::int8_t>;
    if (dtype != kDType<T>) return body(static_cast<Narrow*>(data));
  }
  body(static_cast<T*>(data));
}

// Calls body<T>() with the type that a float dtype is computed in.
template <bool Float64 = HAS_FLOAT64, typename Body>
void with_float_type(DType dtype, const Body& body) {
  if constexpr (Float64) {
    if (dtype == DType::kFloat64) return body.template operator()<double>();
  }
  body.template operator()<float>();
}

// Calls body<T>() with the type that `dtype` is computed in.
template <typename Body>
void with_compute_type(DType dtype, const Body& body) {
  if (is_float(dtype)) return with_float_type(dtype, body);
  if (dtype == DType::kInt64) return body.template operator()<std::uint64_t>();
  body.template operator()<std::uint32_t>();
}

struct Extent {
  Index size = 1, stride = 0;
};

// Any strided 4-D array, seen as an image.
struct ImageView {
  void* data;
  DType dtype;
  Extent batch, rows, columns, channels;
  Index origin = 0;

  static ImageView of(const Tensor& tensor, const Image& image);

  Block whole() const { return {{0, batch.size}, {0, rows.size}, {0, columns.size}, {0, channels.size}}; }
  Index pixels() const { return batch.size * rows.size * columns.size; }
  bool empty() const { return !batch.size || !rows.size || !columns.size || !channels.size; }

  ImageView crop(const Block& block) const {
    ImageView view = *this;
    const auto narrow = [&](Extent& extent, Range range) {
      view.origin += range.begin * extent.stride;
      extent.size = range.size();
    };
    narrow(view.batch, block.batch);
    narrow(view.rows, block.rows);
    narrow(view.columns, block.columns);
    narrow(view.channels, block.channels);
    return view;
  }

  // A dense image as a single row.
  ImageView flattened() const {
    return {data, dtype, batch, {}, {rows.size * columns.size, columns.stride}, channels, origin};
  }

  // Columns and channels trade places, so that its tiles are planar.
  ImageView swapped() const { return {data, dtype, batch, rows, channels, columns, origin}; }

  // Whether kernels can work on it where it is.
  template <typename T>
  bool is_tile() const {
    return dtype == kDType<T> && (channels.stride == 1 || channels.size == 1);
  }
};

// A tile as a view, `pitch` elements from one pixel to the next.
template <typename T>
ImageView tile_view(T* tile, Index batch, Index height, Index width, Index channels, Index pitch) {
  return {tile,           kDType<T>,    {batch, height * width * pitch}, {height, width * pitch},
          {width, pitch}, {channels, 1}};
}

// The pitch of a tile with whole vectors, off the multiples of 512 bytes that crowd a few cache sets.
template <typename T>
constexpr Index pitch_for(Index channels) {
  constexpr Index kCrowdingBytes = 512;
  const Index pitch = round_up(channels, kLanes<T>);
  return pitch * sizeof(T) % kCrowdingBytes == 0 ? pitch + kCacheLine / sizeof(T) : pitch;
}

struct Target;

// Takes over a target's stores, to pass the results through a program on their way.
class TileProgram {
 public:
  // As write_tile. `first_channel` is that of the block in the whole result.
  virtual void write(const void* tile, Index pitch, const Target& to, Index first_channel,
                     int worker) const = 0;

 protected:
  ~TileProgram() = default;
};

// What follows a sum and its residual: a curve if one will do, and otherwise a program.
struct Epilogue {
  Curve curve = {};
  const TileProgram* program = nullptr;
};

// Where results go: view = epilogue(result + residual) + (accumulate ? view : 0).
struct Target {
  ImageView view;
  bool accumulate = false;
  // Laid out and stored like the view.
  const void* residual = nullptr;
  Epilogue epilogue = {};

  static Target of(const Tensor& tensor, const Image& image) {
    return {ImageView::of(tensor, image), tensor.accumulate};
  }

  Target crop(const Block& block) const { return {view.crop(block), accumulate, residual, epilogue}; }
};

// If the pitch has room for it, each pixel's last vector is filled up with zeros.
template <typename T>
void read_tile(const ImageView& from, T* tile, Index pitch);

// For weights as they are packed: Intel's processors take a hundred times as long to multiply by a denormal.
// It covers whole vectors, and leaves all but float32 alone.
template <typename T>
void flush_denormals(T* tile, Index rows, Index length, Index pitch) {
  if constexpr (std::is_same_v<T, float>) {
    using Bits = Vec<std::int32_t>;
    constexpr std::int32_t kExponent = 0x7f800000, kSign = std::numeric_limits<std::int32_t>::min();
    for (; rows > 0; --rows, tile += pitch) {
      for (Index i = 0; i < length; i += kLanes<T>) {
        const auto bits = std::bit_cast<Bits>(load<Vec<T>>(tile + i));
        store(tile + i, std::bit_cast<Vec<T>>(bits & (((bits & kExponent) != 0) | kSign)));
      }
    }
  }
}

// The target has no program.
template <typename T>
void write_tile(const T* tile, Index pitch, const Target& to);

// Starts a small view on its way into the cache.
void prefetch(const ImageView& view);

// Reads a whole image into `to`, a tile view of the same size, on all threads.
template <typename T>
void stage(Host& host, const ImageView& from, const ImageView& to);

}  // namespace visionops::VISIONOPS_ISA
