#include "fields.h"

#include <charconv>

namespace visionops {

void refuse(std::string_view what) {
  throw Fault("INVALID_ARGUMENT", std::string("the native backend refused a call: ").append(what));
}

std::optional<DType> dtype_named(std::string_view name) {
  constexpr std::array<std::string_view, 8> kNames{"float32", "float64", "float16", "int8",
                                                   "int32",   "int64",   "uint8",   "bool"};
  const auto found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return {};
  return static_cast<DType>(found - kNames.begin());
}

Field Fields::find(std::string_view path) const noexcept {
  // A path sorts just before all that it is the beginning of.
  for (auto next = values.lower_bound(path); next != values.end() && next->first.starts_with(path); ++next) {
    const auto& [key, value] = *next;
    if (key.size() > path.size()) {
      if (key[path.size()] == '.') return {Field::kNested};
      if (key[path.size()] > '.') break;
      continue;
    }
    if (const auto* number = std::get_if<double>(&value)) return {.kind = Field::kNumber, .number = *number};
    if (const auto* text = std::get_if<std::string>(&value)) return {.kind = Field::kText, .text = *text};
    return {.kind = Field::kNumbers, .numbers = std::get<std::vector<double>>(value)};
  }

  // Or it is one item of a list of numbers.
  const std::size_t dot = path.rfind('.');
  if (dot == path.npos) return {};
  const auto parent = values.find(path.substr(0, dot));
  const auto* list = parent == values.end() ? nullptr : std::get_if<std::vector<double>>(&parent->second);
  const char* const end = path.data() + path.size();
  std::size_t item = 0;
  const auto parsed = std::from_chars(path.data() + dot + 1, end, item);
  if (!list || parsed.ec != std::errc{} || parsed.ptr != end || item >= list->size()) return {};
  return {.kind = Field::kNumber, .number = (*list)[item]};
}

Field Fields::get(const std::string& path, Field::Kind kind) const {
  const Field field = find(path);
  if (field.kind == Field::kAbsent) refuse(path + " is missing");
  if (field.kind != kind) refuse(path + " has the wrong type");
  return field;
}

Index Fields::integer(const std::string& path, Index least, Index most) const {
  const double value = get(path, Field::kNumber).number;
  if (!is_integer_within(value, least, most)) refuse(path + " is out of range");
  return static_cast<Index>(value);
}

std::vector<Index> Fields::integers(const std::string& path, Index least, Index most) const {
  std::vector<Index> result;
  for (const double value : get(path, Field::kNumbers).numbers) {
    if (!is_integer_within(value, least, most)) refuse(path + " is out of range");
    result.push_back(static_cast<Index>(value));
  }
  return result;
}

std::string Fields::text(const std::string& path) const { return std::string(get(path, Field::kText).text); }

}  // namespace visionops
