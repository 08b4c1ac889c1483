// The order in which top-k and NMS take their elements.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace visionops {

// An element as a pair of integers. The lesser pair comes first.
template <typename T>
struct Ranked {
  using Key = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  // NaN is the largest value, and the two zeros are equal.
  [[gnu::always_inline]] static constexpr Key key_of(T value, bool largest_first) {
    constexpr Key kSign = Key{1} << (8 * sizeof(T) - 1);
    const Key bits = std::bit_cast<Key>(value + T{});
    Key rising = bits ^ kSign;
    if constexpr (std::is_floating_point_v<T>)
      rising = value != value ? ~Key{} : bits & kSign ? ~bits : rising;
    return largest_first ? ~rising : rising;
  }

  constexpr bool operator<(const Ranked& other) const {
    if constexpr (sizeof(T) == 4)
      return (std::uint64_t{key} << 32 | index) < (std::uint64_t{other.key} << 32 | other.index);
    return key < other.key || (key == other.key && index < other.index);
  }

  Key index, key;
};

}  // namespace visionops
