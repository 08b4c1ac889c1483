// Split-K: a sum over pixels, split among tasks. The shapes alone decide the split, and the parts are added
// in order, so the bits do not depend on the threads.
#pragma once

#include "../common/tile.h"

namespace visionops::VISIONOPS_ISA {

// `pieces` independent results of `length` elements, each summed over `blocks` blocks of pixels.
template <typename T>
class SplitK {
 public:
  SplitK(Host& host, Index pieces, Index length, Index blocks)
      : host_(host),
        pieces_(pieces),
        length_(round_up(length, kCacheLine / sizeof(T))),
        blocks_{blocks, parts_for(pieces, blocks)},
        sums_(host, length_ * (blocks_.parts > 1 ? pieces * blocks_.parts : host.threads())) {}

  // add(piece, block, sums, worker) adds a block to the sums, and finish(piece, sums, worker) takes their
  // total.
  template <typename Add, typename Finish>
  void run(const Add& add, const Finish& finish) const {
    assert(pieces_ > 0 && blocks_.size > 0);
    const bool whole = blocks_.parts == 1;
    parallel(host_, pieces_ * blocks_.parts, [&](Index task, int worker) {
      T* sums = sums_.data() + (whole ? worker : task) * length_;
      std::fill_n(sums, length_, T{});
      const Range blocks = blocks_[task / pieces_];
      for (Index block = blocks.begin; block < blocks.end; ++block) add(task % pieces_, block, sums, worker);
      if (whole) finish(task, sums, worker);
    });
    if (whole) return;

    const Index all = pieces_ * length_;
    const Split vectors = Split::at_most(all / kLanes<T>, kTaskVectors);
    parallel(host_, vectors.parts, [&](Index task, int) {
      for (Index v = vectors[task].begin; v < vectors[task].end; ++v) {
        T* first = sums_.data() + v * kLanes<T>;
        Vec<T> total{};
        for (Index part = 0; part < blocks_.parts; ++part) total += load<Vec<T>>(first + part * all);
        store(first, total);
      }
    });
    parallel(host_, pieces_,
             [&](Index piece, int worker) { finish(piece, sums_.data() + piece * length_, worker); });
  }

 private:
  // Rules of thumb. The split may not depend on the threads, so it aims at enough tasks for a large machine,
  // as long as each has a few blocks.
  static constexpr Index kFewestTasks = 4;
  static constexpr Index kMostTasks = 64;
  static constexpr Index kBlocksPerTask = 4;
  // Of the final addition.
  static constexpr Index kTaskVectors = 256;

  // Every part costs a pass over the result, so only long sums are split for many threads.
  static Index parts_for(Index pieces, Index blocks) {
    const Index tasks = std::clamp<Index>(std::bit_floor<std::uint64_t>(pieces * blocks / kBlocksPerTask),
                                          kFewestTasks, kMostTasks);
    if (pieces >= tasks) return 1;
    return std::min<Index>(std::bit_ceil<std::uint64_t>(ceil_div(tasks, pieces)),
                           std::bit_floor<std::uint64_t>(blocks));
  }

  Host& host_;
  Index pieces_, length_;
  Split blocks_;
  Scratch<T> sums_;
};

}  // namespace visionops::VISIONOPS_ISA
