// A deformable convolution's bilinear samples, and col2im, which takes their gradients back.
#pragma once

#include "access.cuh"
#include "thread_groups.cuh"
#include "windows.cuh"

namespace visionops::cuda {

// A position along one axis, in two parts so that it is never rounded.
template <typename T>
struct Position {
  // `along` is how far the tap lies from the start of the window at `place`.
  DEVICE Position(const Axis& axis, Count place, Count along, T offset) {
    // The first fits an int, and the second lies beyond any window's reach.
    constexpr T kNear = 1 << 30;
    constexpr T kFar = Index{1} << 40;
    const T whole = floor(offset);
    Index position = Index{place} * axis.stride + along - axis.padding;
    // Most cards are slow to convert to 64 bits. fmax drops NaN.
    if (fabs(whole) < kNear) [[likely]] {
      position += static_cast<int>(whole);
    } else {
      position += static_cast<Index>(fmin(fmax(whole, -kFar), +kFar));
    }
    first = static_cast<Count>(position);
    fraction = offset - whole;
    is_inside = position < axis.inputs && (position >= 0 || (position == -1 && fraction > 0));
  }

  Count first;
  T fraction;
  bool is_inside;
};

template <typename Sum>
struct Sample : Corners<Sum> {
  using Corners<Sum>::down, Corners<Sum>::right, Corners<Sum>::mask, Corners<Sum>::first,
      Corners<Sum>::inside;

  // `field` numbers the taps through all deformable groups.
  DEVICE Sample(const Windows& windows, const Deformation& d, const Origin& window, const Term& term,
                Count field) {
    const Sliding& all = windows.all;
    const auto offsets =
        load<Sum>(d.offset.data, d.offset.dtype, spot_in<2>(d.offset, window.place, 2 * field));
    const Position<Sum> row(all.rows, window.down, term.down, offsets[0]);
    const Position<Sum> column(all.columns, window.across, term.across, offsets[1]);
    const bool is_inside = row.is_inside && column.is_inside;
    down = is_inside ? row.fraction : 0;
    right = is_inside ? column.fraction : 0;
    mask = d.mask.data ? value_at<Sum>(d.mask, window.place, field) : 1;
    first = window.image + row.first * all.columns.inputs + column.first;
    inside = 0;
    UNROLLED for (int corner = 0; corner < 4; ++corner) {
      const bool has = is_inside && windows.is_inside(row.first + corner / 2, column.first + corner % 2);
      inside |= Count{has} << corner;
    }
  }

  DEVICE bool has(int corner) const { return inside >> corner & 1; }

  DEVICE Sum share(int corner) const {
    return (corner / 2 ? down : 1 - down) * (corner % 2 ? right : 1 - right);
  }

  // The number of one of a corner's vectors, in the input.
  template <typename T>
  DEVICE Count vector_index(const Sliding& all, int corner, Count vector) const {
    const Count pixel = first + corner / 2 * all.columns.inputs + corner % 2;
    return pixel * (all.input.channels / kLanes<T>)+vector;
  }

  template <typename T>
  DEVICE Vector<T> read(const Sliding& all, int corner, Count vector) const {
    if (!has(corner)) return {};
    return fetch(static_cast<const Vector<T>*>(all.input.data)[vector_index<T>(all, corner, vector)]);
  }

  // `image` is like the input.
  DEVICE void add(const Sliding& all, void* image, int corner, Count vector,
                  const Vector<Sum>& values) const {
    if (!has(corner)) return;
    add_atomically(static_cast<Vector<Sum>*>(image)[vector_index<Sum>(all, corner, vector)].lanes,
                   values.lanes);
  }

  // float16 is blended in float32, and rounded once.
  template <typename T>
  DEVICE Vector<T> value(const Sliding& all, Count vector) const {
    Vector<T> corners[4];
    UNROLLED for (int corner = 0; corner < 4; ++corner) corners[corner] = read<T>(all, corner, vector);
    Vector<Sum, kLanes<T>> sum{};
    UNROLLED for (int corner = 0; corner < 4; ++corner) {
      sum.add(share(corner), corners[corner].template as<Sum>());
    }
    return (sum * mask).template as<T>();
  }
};

template <typename T>
DEVICE void run(Col2im<T>, const Col2imArguments& args) {
  DEBUG_ASSERT(args.windows.input.channels_last() && size_of(args.windows.input.dtype) == sizeof(T));
  DEBUG_ASSERT(args.windows.input.channels % (args.deformation.field_vectors * kLanes<T>) == 0);
  DEBUG_ASSERT(args.windows.input.channels % (args.group_vectors * kLanes<T>) == 0);
  DEBUG_ASSERT(args.first_pixel + args.pixels <= args.windows.places);
  const ThreadIndex thread(args.threads);
  const Windows windows(args.windows);
  const auto [field, pixel] = args.pixels.divide(minimum(thread.item, args.threads.items - 1));
  const Count taps = windows.taps();
  const Count tap = field % taps;
  const Count field_vectors = args.deformation.field_vectors;
  const Origin window = windows.window(args.first_pixel + pixel);
  const Sample<T> sample(windows, args.deformation, window, windows.term(tap, 0), field);
  const auto* samples = static_cast<const Vector<T>*>(args.samples) +
                        std::size_t{pixel} * taps * (args.windows.input.channels / kLanes<T>);

  // Every gradient but x's is a blend of these: each corner's values times the sample's gradient.
  T dots[4] = {};
  const bool needs_dots = args.doffset.data || args.dmask.data;
  const Count first = field / taps * field_vectors;
  const Count end = thread.is_active && sample.inside ? first + field_vectors : 0;
  for (Count vector = first + thread.member; vector < end; vector += args.threads.size()) {
    const auto [group, within] = args.group_vectors.divide(vector);
    const Vector<T> gradient = samples[(group * taps + tap) * args.group_vectors + within];
    UNROLLED for (int corner = 0; corner < 4; ++corner) {
      if (needs_dots) dots[corner] += gradient.dot(sample.template read<T>(args.windows, corner, vector));
    }
    UNROLLED for (int corner = 0; corner < 4; ++corner) {
      if (args.dx)
        sample.add(args.windows, args.dx, corner, vector, gradient * (sample.share(corner) * sample.mask));
    }
  }
  if (!needs_dots) return;

  Vector<T, 1> dmask{};
  UNROLLED for (int corner = 0; corner < 4; ++corner) {
    dots[corner] = reduce_within_group(args.threads, dots[corner]);
    dmask[0] += sample.share(corner) * dots[corner];
  }
  if (!thread.is_active || thread.member > 0) return;
  const Vector<T, 2> slopes{(1 - sample.right) * (dots[2] - dots[0]) + sample.right * (dots[3] - dots[1]),
                            (1 - sample.down) * (dots[1] - dots[0]) + sample.down * (dots[3] - dots[2])};
  if (args.doffset.data)
    write(args.doffset, window.place, 2 * field, 2, slopes * (sample.inside ? sample.mask : 0));
  if (args.dmask.data) write(args.dmask, window.place, field, 1, dmask);
}

}  // namespace visionops::cuda
