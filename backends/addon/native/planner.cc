#include "planner.h"

#include <charconv>

#include "fields.h"

namespace visionops {

Param Param::operator[](std::string_view key) const {
  Param inner = *this;
  inner.append(".");
  inner.append(key);
  return inner;
}

Param Param::operator[](Index item) const {
  char digits[std::numeric_limits<Index>::digits10 + 2];
  return (*this)[std::string_view(digits, std::to_chars(digits, std::end(digits), item).ptr)];
}

void Param::append(std::string_view text) {
  if (text.size() > path_.size() - length_) {
    require(false, "is nested too deeply");
    return;
  }
  length_ += text.copy(path_.data() + length_, text.size());
}

bool Param::require(bool condition, std::string_view complaint) const {
  return planner_->require(condition, path(), complaint);
}

Field Param::field() const { return planner_->find(path()); }

Field Param::field_of(Field::Kind kind) const {
  const Field found = field();
  require(found.kind != Field::kAbsent, "is missing");
  return require(found.kind == kind, "has the wrong type") ? found : Field{};
}

Index Param::count() const {
  const Field found = field();
  return found.kind == Field::kNumbers ? std::ssize(found.numbers) : (*this)["length"].integer();
}

double Param::number() const { return field_of(Field::kNumber).number; }

Index Param::integer(Index least, Index most) const {
  const double value = number();
  if (require(is_integer_within(value, least, most), "is out of range")) return static_cast<Index>(value);
  return std::max(least, std::min<Index>(most, 0));
}

DType Param::dtype() const {
  const std::optional<DType> found = dtype_named(text());
  require(found.has_value(), "is unknown");
  return found.value_or(DType::kFloat32);
}

std::string_view Param::text() const { return field_of(Field::kText).text; }

std::span<const double> Param::integer_list(Index least, Index most) const {
  const std::span<const double> values = list();
  const auto is_valid = [&](double value) { return is_integer_within(value, least, most); };
  return require(std::ranges::all_of(values, is_valid), "is out of range") ? values : values.first(0);
}

}  // namespace visionops
