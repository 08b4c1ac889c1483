// The temporal shift and its streaming step: copies of channel ranges between frames.
#include "addon/native/operators/shift.h"
#include "../common/tile.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// Far more work than a task costs to start.
constexpr Index kTaskBytes = 128 << 10;
// Short lines are filled a fold at a time, as many as stay in L1.
constexpr Index kValuesTogether = 4096;

// A frame as lines that each hold all channels: its pixels if channels come last, and else a single line.
struct Lines {
  Index per_frame, channel_length;

  explicit Lines(const Image& image)
      : per_frame(image.channels_last ? image.height * image.width : 1),
        channel_length(image.channels_last ? 1 : image.height * image.width) {}
};

// Where a range of each line's elements comes from: lines that are `pitch` apart, or zeros if `from` is null.
struct Fold {
  Range elements;
  const void* from;
  Index offset, pitch;
};

// `count` elements of each of some lines. A plain copy moves bytes, so that it keeps every bit of a NaN.
template <typename T, typename Stored>
void move(const Stored* from, Index from_pitch, Stored* to, Index to_pitch, Index lines, Index count,
          bool accumulate) {
  using Bytes = Vec<std::uint8_t>;
  static constexpr Stored kZeros[kVectorBytes] = {};
  assert(count > 0 && count <= to_pitch);
  if (accumulate && !from) return;
  const Index step = from ? kVectorBytes : 0;
  const Index bytes = count * sizeof(Stored);
  if (!from) {
    from = kZeros;
    from_pitch = 0;
  }
  for (; lines > 0; --lines, from += from_pitch, to += to_pitch) {
    if (accumulate) {
      for (Index i = 0; i < count; i += kLanes<T>)
        store(to + i, load<Vec<T>>(from + i) + load<Vec<T>>(to + i), count - i);
      continue;
    }
    const auto* source = reinterpret_cast<const std::uint8_t*>(from);
    auto* target = reinterpret_cast<std::uint8_t*>(to);
    Index i = 0;
    for (; i + kVectorBytes <= bytes; i += kVectorBytes, source += step)
      store(target + i, load<Bytes>(source));
    if (i < bytes) store(target + i, load<Bytes>(source), bytes - i);
  }
}

// Fills `output`, an image with `channels` channels. folds(frame) says from where.
template <typename T, typename Folds>
void assemble(Host& host, const Image& image, Index channels, const Tensor& output, const Folds& folds) {
  if (!output) return;
  const Lines shape(image);
  const Index length = channels * shape.channel_length;
  const Index per_task = kTaskBytes / size_of(output.dtype);
  const Split lines = Split::at_most(shape.per_frame, per_task / length);
  const Index pieces = ceil_div(length, per_task);
  const Index per_frame = lines.parts * pieces;
  const Split tasks = Split::at_most(image.batch * per_frame, per_task / (length * shape.per_frame));
  const Index together = ceil_div(kValuesTogether, length);
  with_stored<T>(output.data, output.dtype, [&]<typename Stored>(Stored* data) {
    parallel(host, tasks.parts, [&](Index task, int) {
      for (Index part = tasks[task].begin; part < tasks[task].end; ++part) {
        const Index frame = part / per_frame;
        const Index first = part % pieces * per_task;
        const Range own = lines[part % per_frame / pieces];
        const auto sources = folds(frame);
        for (Index line = own.begin; line < own.end; line += together) {
          Stored* to = data + (frame * shape.per_frame + line) * length;
          for (const auto& [elements, source, offset, pitch] : sources) {
            const Index begin = std::max(elements.begin, first);
            const Index end = std::min(elements.end, first + per_task);
            if (begin >= end) continue;
            const Stored* from =
                source ? static_cast<const Stored*>(source) + offset + line * pitch + begin : nullptr;
            move<T>(from, pitch, to + begin, length, std::min(together, own.end - line), end - begin,
                    output.accumulate);
          }
        }
      }
    });
  });
}

// Some channels of a frame of `tensor`, which has `all` channels.
Fold fold_of(const Image& image, const Tensor& tensor, Index all, Index frame, Range channels) {
  const Lines shape(image);
  const Index length = all * shape.channel_length;
  return {{channels.begin * shape.channel_length, channels.end * shape.channel_length},
          tensor.data,
          frame * shape.per_frame * length,
          length};
}

template <typename T>
void temporal_shift(const ShiftCall& call, Host& host) {
  const bool forward = !call.backward;
  const Tensor& input = forward ? call.in.x : call.in.dy;
  const Index channels = call.x.channels;
  assemble<T>(host, call.x, channels, forward ? call.out.y : call.out.x, [&](Index frame) {
    const auto shifted = [&](Index step, Range range) {
      const bool in_clip = Range{0, call.segments}.contains(frame % call.segments + step);
      return fold_of(call.x, in_clip ? input : Tensor{}, channels, frame + step, range);
    };
    return std::array{shifted(call.direction, {0, call.first_end}),
                      shifted(-call.direction, {call.first_end, call.second_end}),
                      shifted(0, {call.second_end, channels})};
  });
}

template <typename T>
void temporal_shift_step(const ShiftCall& call, Host& host) {
  const Index channels = call.x.channels;
  const Index cached = call.cached_channels;
  assemble<T>(host, call.x, channels, call.out.y, [&](Index frame) {
    return std::array{fold_of(call.x, call.in.cache, cached, frame, {0, cached}),
                      fold_of(call.x, call.in.x, channels, frame, {cached, channels})};
  });
  assemble<T>(host, call.x, cached, call.out.cache, [&](Index frame) {
    return std::array{fold_of(call.x, call.in.x, channels, frame, {0, cached})};
  });
}

}  // namespace

void prepare_shift(Planner& planner) { planner.keep(ShiftParams::read(planner)); }

void run_shift(const Call& call, Host& host) {
  const ShiftCall named(call);
  with_float_type(named.dtype, [&]<typename T>() { temporal_shift<T>(named, host); });
}

void run_shift_step(const Call& call, Host& host) {
  const ShiftCall named(call);
  with_float_type(named.dtype, [&]<typename T>() { temporal_shift_step<T>(named, host); });
}

}  // namespace visionops::VISIONOPS_ISA
