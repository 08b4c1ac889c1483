// A call's description, or a device's settings, as they cross from JavaScript: numbers, words and lists of
// numbers by path, such as "params.x.height". See src/encoding.ts.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "fault.h"
#include "planner.h"

namespace visionops {

// A double holds every integer up to this.
constexpr Index kMostBytes = Index{1} << 53;

[[noreturn]] void refuse(std::string_view what);

inline void require(bool condition, std::string_view what) {
  if (!condition) refuse(what);
}

constexpr bool is_integer_within(double value, Index least, Index most) {
  if (!(value >= -kMostBytes && value <= kMostBytes)) return false;
  const Index whole = static_cast<Index>(value);
  return whole == value && least <= whole && whole <= most;
}

std::optional<DType> dtype_named(std::string_view name);

struct Fields {
  using Value = std::variant<double, std::string, std::vector<double>>;
  std::map<std::string, Value, std::less<>> values;

  // Throws unless the lists hold a tree, as src/encoding.ts writes it.
  static Fields decode(std::span<const double> numbers, std::string_view words);

  Field find(std::string_view path) const noexcept;
  bool has(std::string_view path) const { return find(path).kind != Field::kAbsent; }

  // These throw unless the field is there and fits.
  Index integer(const std::string& path, Index least = 0, Index most = kMaxSize) const;
  std::vector<Index> integers(const std::string& path, Index least, Index most) const;
  std::string text(const std::string& path) const;

 private:
  Field get(const std::string& path, Field::Kind kind) const;
};

}  // namespace visionops
