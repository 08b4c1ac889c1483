// The numbers that the host and the kernels share.
#pragma once

#include <cuda_fp16.h>

#include <bit>
#include <cstddef>
#include <type_traits>

#include "addon/native/dtype.h"
#include "addon/native/operators/activation.h"

namespace visionops::cuda {

// Below 2^31, which the host checks. Only offsets into memory are wider.
using Count = std::uint32_t;

template <typename T>
constexpr T ceil_div(T a, std::type_identity_t<T> b) {
  return a / b + (a % b > 0);
}

// Divides counts with a multiplication and a shift, as a GPU has no instruction for division.
class Divisor {
 public:
  struct Result {
    Count quotient, remainder;
  };

  // Dividing by 0 gives nothing of use, and does no harm.
  constexpr Divisor(Count value = 1) : value_(value), shift_(value ? std::bit_width(value - 1) : 0) {
    if (value) magic_ = (((std::uint64_t{1} << shift_) - value) << 32) / value + 1;
  }

  constexpr operator Count() const { return value_; }

  constexpr Result divide(Count n) const {
    const Count quotient = (static_cast<Count>(std::uint64_t{n} * magic_ >> 32) + n) >> shift_;
    return {quotient, n - quotient * value_};
  }

 private:
  Count value_, shift_, magic_ = 0;
};

// Takes a flat index apart, the fastest axis first.
struct Digits {
  Count rest;

  constexpr Count take(const Divisor& size) {
    const auto [quotient, remainder] = size.divide(rest);
    rest = quotient;
    return remainder;
  }
};

// Rounded on the host, since most GPUs are slow with doubles.
struct Real {
  constexpr Real(double value = 0) : narrow(static_cast<float>(value)), wide(value) {}

  template <typename T>
  constexpr T as() const {
    if constexpr (std::is_same_v<T, float>) return narrow;
    return wide;
  }

  float narrow;
  double wide;
};

// What sums of T are kept in. Integers are unsigned, so that they wrap.
template <typename T>
using SumOf = std::conditional_t<std::is_same_v<T, __half>, float, T>;

constexpr int kWarp = 32;
// The widest access to memory, and the elements that it holds.
constexpr int kVectorBytes = 16;
template <typename T>
constexpr int kLanes = kVectorBytes / sizeof(T);

// Eight warps: the usual block for a kernel that is bound by memory. Not tuned on a card.
constexpr int kBlockThreads = 256;

// The shared memory that a block may have on any card, without asking for more.
constexpr int kPlainSharedBytes = 48 << 10;

// A kernel is named by a type that derives from this. It takes one struct, and has a grid of one dimension.
template <typename ItsArguments, int Threads = kBlockThreads>
struct Kernel {
  using Arguments = ItsArguments;
  static constexpr int kThreads = Threads;
  // The blocks that must fit one multiprocessor, which bounds the registers.
  static constexpr int kResidentBlocks = 1;
  static constexpr int kSharedBytes = 0;
};

}  // namespace visionops::cuda
