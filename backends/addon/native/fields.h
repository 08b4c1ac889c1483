// A call's description, or a device's settings, as they cross from JavaScript: numbers by path, such as
// "x.height". A word is the presence of a path, such as "x.layout=NHWC".
#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "call.h"
#include "fault.h"

namespace visionops {

constexpr Index kMaxSize = (Index{1} << 31) - 1, kMostBytes = Index{1} << 53;

inline void require(bool condition, const std::string& what) {
  if (!condition) throw Fault("INVALID_ARGUMENT", "the native backend refused a call: " + what);
}

struct Fields {
  std::map<std::string, double> values;

  bool has(const std::string& path) const { return values.contains(path); }

  double number(const std::string& path) const {
    require(has(path), path + " is missing");
    return values.at(path);
  }

  Index integer(const std::string& path, Index least = 0, Index most = kMaxSize) const {
    const double value = number(path);
    require(value >= least && value <= most && value == static_cast<Index>(value), path + " is out of range");
    return static_cast<Index>(value);
  }

  std::string text(const std::string& path) const {
    const auto found = values.lower_bound(path + "=");
    require(found != values.end() && found->first.starts_with(path + "="), path + " is missing");
    return found->first.substr(path.size() + 1);
  }

  // `words` are in the order of the type's values.
  template <typename Value>
  Value word(const std::string& path, std::initializer_list<const char*> words) const {
    const auto found = std::ranges::find_if(words, [&](const char* word) { return has(path + "=" + word); });
    require(found != words.end(), path + " is unknown");
    return static_cast<Value>(found - words.begin());
  }
};

}  // namespace visionops
