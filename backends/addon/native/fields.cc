#include "fields.h"

#include <charconv>
#include <utility>

namespace visionops {
namespace {

// It also bounds the depth of the recursion.
constexpr std::size_t kLongestPath = 256;

class Decoder {
 public:
  Decoder(Fields& fields, std::span<const double> numbers, std::string_view words)
      : fields_(fields), numbers_(numbers), words_(words) {}

  // Stores the next value, and all that it holds, under the present path.
  void read_value() {
    const std::span<const double> head = take_numbers(2);
    require(is_integer_within(head[0], kAbsent, kObject), "a field has no kind");
    const auto tag = static_cast<Tag>(static_cast<Index>(head[0]));
    if (tag == kNumber) fields_.values.emplace(path_, head[1]);
    if (tag == kText) fields_.values.emplace(path_, std::string(take_word()));
    if (tag < kNumbers) return;

    require(is_integer_within(head[1], 0, std::ssize(numbers_)), "the fields end early");
    const auto count = static_cast<std::size_t>(head[1]);
    // An empty list is of either kind.
    if (tag == kArray || (tag == kNumbers && count == 0)) fields_.values.emplace(path_ + ".length", head[1]);
    if (tag == kNumbers) {
      const std::span<const double> items = take_numbers(count);
      fields_.values.emplace(path_, std::vector(items.begin(), items.end()));
      return;
    }
    for (std::size_t i = 0; i < count; ++i) read_member(tag == kArray ? std::to_string(i) : take_word());
  }

 private:
  enum Tag { kAbsent, kNumber, kText, kNumbers, kArray, kObject };

  void read_member(std::string_view key) {
    const std::size_t outer = path_.size();
    if (outer > 0) path_ += '.';
    path_ += key;
    require(!key.empty() && path_.size() <= kLongestPath, "a field's path is empty or too long");
    read_value();
    path_.resize(outer);
  }

  std::span<const double> take_numbers(std::size_t count) {
    require(count <= numbers_.size(), "the fields end early");
    return std::exchange(numbers_, numbers_.subspan(count)).first(count);
  }

  std::string_view take_word() {
    const std::size_t end = words_.find('\0');
    require(end != words_.npos, "the fields end early");
    return std::exchange(words_, words_.substr(end + 1)).substr(0, end);
  }

  Fields& fields_;
  std::span<const double> numbers_;
  std::string_view words_;
  std::string path_;
};

}  // namespace

void refuse(std::string_view what) {
  throw Fault("INVALID_ARGUMENT", std::string("the backend refused a call: ").append(what));
}

std::optional<DType> dtype_named(std::string_view name) {
  constexpr std::array<std::string_view, 8> kNames{"float32", "float64", "float16", "int8",
                                                   "int32",   "int64",   "uint8",   "bool"};
  const auto found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return {};
  return static_cast<DType>(found - kNames.begin());
}

Fields Fields::decode(std::span<const double> numbers, std::string_view words) {
  Fields fields;
  Decoder(fields, numbers, words).read_value();
  return fields;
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
