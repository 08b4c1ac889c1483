// The loaders that make an implicit GEMM's A as it goes. Each is asked for the block's K tiles in turn.
#pragma once

#include "deformable.cuh"
#include "gemm_block.cuh"

namespace visionops::cuda {

// A's rows are pixels. A thread keeps its windows, and moves through their terms.
template <typename K, typename Loader>
class PixelRows;

// A's rows are terms. A thread keeps its term, and moves through the windows.
template <typename K, typename Loader>
class TermRows;

template <typename K>
class PixelRows<K, Im2col> {
 public:
  // Rows past the end repeat the last one.
  DEVICE explicit PixelRows(const Block<K>& block) : block_(block) {
    UNROLLED for (int i = 0; i < kWindows; ++i) {
      windows_[i] = block.windows.window(minimum(block.first_row + row(i), block.args.windows.places - 1));
    }
  }

  DEVICE void load(K::Stage& stage, Count k_tile) const {
    const Count number = term_number(k_tile);
    const Term term = block_.term(number);
    UNROLLED for (int i = 0; i < kWindows; ++i) {
      block_.copy_a(in(stage, i), windows_[i], term, number < block_.terms());
    }
  }

 protected:
  static constexpr int kWindows = K::kM / kWarp;

  DEVICE static Count row(int i) { return threadIdx.x / K::kKVectors + i * kWarp; }
  DEVICE static Count vector() { return threadIdx.x % K::kKVectors; }
  DEVICE static K::T* in(K::Stage& stage, int i) {
    return &stage.a[row(i)][vector() * kLanes<typename K::T>];
  }
  DEVICE Count term_number(Count k_tile) const {
    return (block_.first_k_tile() + k_tile) * K::kKVectors + vector();
  }

  const Block<K>& block_;
  Origin windows_[kWindows];
};

template <typename K>
class TermRows<K, Im2col> {
 public:
  // Rows past the end repeat the last one.
  DEVICE explicit TermRows(const Block<K>& block)
      : block_(block), term_(block.term(term_number(Share::vector()))) {}

  DEVICE void load(K::Stage& stage, Count k_tile) const {
    UNROLLED for (int i = 0; i < Share::kCount; ++i) {
      const Count place = block_.first_of_warp(k_tile) + Share::row(i);
      block_.copy_a(Share::in(stage.a, i), block_.windows.window(place), term_,
                    place < block_.args.windows.places);
    }
  }

 protected:
  using Share = Block<K>::template Rows<K::kM>;

  DEVICE Count term_number(Count vector) const {
    return minimum(block_.first_row / kLanes<typename K::T> + vector, block_.terms() - 1);
  }

  const Block<K>& block_;
  const Term term_;
};

// The samples that a warp is working through, in shared memory. A segment is a run of terms that have one tap
// and one offset, so a window has one sample for it: the offset is read, and the corners are found, only
// once.
template <typename K>
struct WarpSamples {
  using Entry = Sample<typename K::Sum>;
  static constexpr int kPerLane = DeformableIm2col::kWarpSamples / kWarp;
  static_assert(sizeof(Entry) == sizeof(Corners<typename K::Sum>));

  DEVICE static Entry& at(Count slot) {
    return static_cast<Entry*>(shared_memory())[threadIdx.x / kWarp * DeformableIm2col::kWarpSamples + slot];
  }

  // A segment past the end repeats the last one.
  DEVICE static void put(Count slot, const Block<K>& block, const Origin& window, Count segment) {
    const Deformation& deformation = block.args.deformation;
    const Term term = block.term(minimum(segment * deformation.segment_vectors, block.terms() - 1));
    const Count deformable_group = deformation.field_vectors.divide(block.vector_in_pixel(term)).quotient;
    at(slot) =
        Entry(block.windows, deformation, window, term, deformable_group * block.windows.taps() + term.tap);
  }

  // Puts one vector of A into shared memory, or zeros unless it is `wanted`.
  DEVICE static void blend(K::T* to, Count slot, const Block<K>& block, const Term& term, bool wanted) {
    using T = K::T;
    Entry sample = at(slot);
    if (!wanted) {
      sample.inside = 0;
      sample.mask = 0;
    }
    vector_at<kLanes<T>>(to) = sample.template value<T>(block.args.windows, block.vector_in_pixel(term));
  }
};

// The four threads of a window each find the sample of one segment, which lasts them `segment_vectors` K
// tiles.
template <typename K>
class PixelRows<K, DeformableIm2col> : PixelRows<K, Im2col> {
  using Base = PixelRows<K, Im2col>;
  using Samples = WarpSamples<K>;
  static_assert(Base::kWindows == Samples::kPerLane);

 public:
  DEVICE explicit PixelRows(const Block<K>& block) : Base(block) {}

  DEVICE void load(K::Stage& stage, Count k_tile) const {
    const Block<K>& block = this->block_;
    const Divisor& segment_vectors = block.args.deformation.segment_vectors;
    const Count lane = threadIdx.x % kWarp;
    const auto [round, within] = segment_vectors.divide(block.first_k_tile() + k_tile);
    if (within == 0 || k_tile == 0) {
      UNROLLED for (int i = 0; i < Base::kWindows; ++i) {
        Samples::put(i * kWarp + lane, block, this->windows_[i], round * K::kKVectors + Base::vector());
      }
      __syncwarp();
    }
    const Count number = this->term_number(k_tile);
    const Term term = block.term(number);
    const Count finder = lane - Base::vector() + segment_vectors.divide(number).quotient % K::kKVectors;
    UNROLLED for (int i = 0; i < Base::kWindows; ++i) {
      Samples::blend(Base::in(stage, i), i * kWarp + finder, block, term, number < block.terms());
    }
  }
};

// The slots are the warp's next windows by the tile's segments. The fewer those are, the more K tiles they
// last.
template <typename K>
class TermRows<K, DeformableIm2col> : TermRows<K, Im2col> {
  using Base = TermRows<K, Im2col>;
  using Share = Base::Share;
  using Samples = WarpSamples<K>;
  static constexpr int kWarpWindows = kLanes<typename K::T>;
  static_assert(Share::kCount == Samples::kPerLane);

 public:
  DEVICE explicit TermRows(const Block<K>& block)
      : Base(block),
        first_segment_(segment_of(0)),
        own_segment_(segment_of(Share::vector()) - first_segment_) {
    while ((segment_of(Share::kVectors - 1) - first_segment_) >> log_segments_) ++log_segments_;
  }

  DEVICE void load(K::Stage& stage, Count k_tile) const {
    const Block<K>& block = this->block_;
    const Count places = block.args.windows.places;
    const Count within = k_tile & ((Share::kVectors >> log_segments_) - 1);
    if (within == 0) {
      ROLLED for (int i = 0; i < Samples::kPerLane; ++i) {
        const Count slot = i * kWarp + threadIdx.x % kWarp;
        const Count window = slot >> log_segments_;
        const Count place = block.first_of_warp(k_tile + window / kWarpWindows) + window % kWarpWindows;
        Samples::put(slot, block, block.windows.window(minimum(place, places - 1)),
                     first_segment_ + slot - (window << log_segments_));
      }
      __syncwarp();
    }
    UNROLLED for (int i = 0; i < Share::kCount; ++i) {
      const Count window = within * kWarpWindows + Share::row(i);
      Samples::blend(Share::in(stage.a, i), (window << log_segments_) + own_segment_, block, this->term_,
                     block.first_of_warp(k_tile) + Share::row(i) < places);
    }
  }

 private:
  DEVICE Count segment_of(Count vector) const {
    return this->block_.args.deformation.segment_vectors.divide(this->term_number(vector)).quotient;
  }

  const Count first_segment_, own_segment_;
  Count log_segments_ = 0;
};

}  // namespace visionops::cuda
