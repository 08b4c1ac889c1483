// What happens to a kernel's sums between the registers and the result.
#pragma once

#include "curve.h"
#include "load_store.h"

namespace visionops::VISIONOPS_ISA {

// c = curve(sum + addend)
template <typename T>
struct Finish {
  // Laid out like c, and perhaps c itself.
  const T* addend = nullptr;
  Curve curve = {};
  // Of each row's last vector. The others belong to the next pixel.
  Index last_lanes = kLanes<T>;

  // Whether a kernel should do it inline. Otherwise it calls `store_rows`.
  bool is_plain() const { return curve.is_plain() && last_lanes == kLanes<T>; }

  // For a part of the sum that is not its last.
  Finish unfinished() const { return {addend, {}, last_lanes}; }

  // Row r of `sums` goes to c + c_rows[r]. It overwrites `sums`.
  void store_rows(Vec<T>* sums, Index rows, Index vectors, T* c, const Index* c_rows) const;
};

}  // namespace visionops::VISIONOPS_ISA
