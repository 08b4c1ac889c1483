// Index ranges, their division into tasks, and the host's threads and scratch memory with types.
#pragma once

#include <algorithm>
#include <limits>

#include "../host.h"

namespace visionops::VISIONOPS_ISA {

// Both take a positive divisor and any dividend.
constexpr Index floor_div(Index a, Index b) { return a / b - (a % b < 0); }
constexpr Index ceil_div(Index a, Index b) { return a / b + (a % b > 0); }
constexpr Index round_up(Index a, Index multiple) { return ceil_div(a, multiple) * multiple; }

struct Range {
  Index begin = 0, end = 0;

  Index size() const { return end - begin; }
  bool contains(Index i) const { return begin <= i && i < end; }
  Range clipped(Index limit) const {
    const Index first = std::clamp<Index>(begin, 0, limit);
    return {first, std::clamp(end, first, limit)};
  }
};

// [0, size) in parts whose lengths differ by at most one.
struct Split {
  Index size, parts = 1;

  static Split at_most(Index size, Index longest) {
    return {size, std::max<Index>(1, ceil_div(size, std::max<Index>(1, longest)))};
  }
  Range operator[](Index part) const { return {part * size / parts, (part + 1) * size / parts}; }
  Index longest() const { return ceil_div(size, parts); }
};

// A block of an image.
struct Block {
  Range batch, rows, columns, channels;

  Index pixels() const { return batch.size() * rows.size() * columns.size(); }
};

// An image in blocks, a task each. Neighbouring tasks share their channels, and so their weights.
struct Grid {
  Split batch, rows, columns, channels;

  // Blocks of about `pixels` pixels at most: whole images, whole rows, or else `min_rows` rows of a strip.
  static Grid of(Index batch, Index height, Index width, Index channels, Index pixels, Index min_rows);

  // Splits further until `threads` finish together. Every task pays for its weights as for `pixel_overhead`
  // more pixels, and for its input as for `channel_overhead` more channels.
  void balance(int threads, double pixel_overhead, double channel_overhead);

  Index blocks() const { return batch.parts * rows.parts * columns.parts; }
  Index tasks() const { return blocks() * channels.parts; }
  Block largest_block() const {
    return {{0, batch.longest()}, {0, rows.longest()}, {0, columns.longest()}, {0, channels.longest()}};
  }
  Index most_pixels() const { return largest_block().pixels(); }
  Block operator[](Index task) const {
    const Index strip = task / columns.parts;
    const Index image = strip / rows.parts;
    return {batch[image % batch.parts], rows[strip % rows.parts], columns[task % columns.parts],
            channels[image / batch.parts]};
  }
};

// Runs body(task, worker) for every task. No result may depend on which worker runs a task.
template <typename Body>
void parallel(Host& host, Index tasks, const Body& body) {
  const auto run = [](const void* context, Index task, int worker) {
    (*static_cast<const Body*>(context))(task, worker);
  };
  host.parallel(tasks, run, &body);
}

// Borrowed memory with arbitrary contents, for the length of a scope.
template <typename T>
class Scratch {
 public:
  Scratch(Host& host, Index count)
      : host_(host), data_(count > 0 ? static_cast<T*>(host.borrow(count * sizeof(T))) : nullptr) {}
  Scratch(const Scratch&) = delete;
  ~Scratch() { host_.give_back(data_); }

  T* data() const { return data_; }

 private:
  Host& host_;
  T* data_;
};

constexpr Index kManyTasks = std::numeric_limits<Index>::max();

// A scratch array for each worker, on cache lines of its own. One that can be as large as an image should be
// told the most `tasks` that will use it, or idle threads would multiply it.
template <typename T>
class PerWorker {
 public:
  PerWorker(Host& host, Index count, Index tasks = kManyTasks)
      : stride_(round_up(count * sizeof(T), kCacheLine)),
        bytes_(host, stride_ * std::min<Index>(host.threads(), tasks)) {}

  T* operator[](int worker) const { return reinterpret_cast<T*>(bytes_.data() + worker * stride_); }

 private:
  Index stride_;
  Scratch<std::byte> bytes_;
};

// Gives a dirty output the value of an empty sum.
void clear_unless_accumulating(Host& host, const Tensor& output);

}  // namespace visionops::VISIONOPS_ISA
