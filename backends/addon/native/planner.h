// What a kernel's `prepare` is given: the call's params and tensors, memory for the plan, and ways to say no.
//
// Nothing here throws. The first refusal is kept and the call fails with it when `prepare` returns. A read
// that fails gives a number within its bounds or an empty list, so ask `ok()` before indexing by what was
// read.
#pragma once

#include <initializer_list>
#include <limits>
#include <memory>
#include <type_traits>

#include "call.h"

namespace visionops {

// A value as it came from JavaScript. A boolean is a number.
struct Field {
  // kNested is an object, or an array of anything but numbers.
  enum Kind { kAbsent, kNumber, kText, kNumbers, kNested } kind = kAbsent;
  double number = 0;
  std::string_view text = {};
  std::span<const double> numbers = {};
};

// A place in the params, such as params["pieces"][3]["strides"] or params["x.height"].
class Param {
 public:
  Param(Planner& planner, std::string_view root) : planner_(&planner) { append(root); }

  Param operator[](std::string_view key) const;
  Param operator[](Index item) const;

  // Whether it is there, and neither null nor undefined. Every other method refuses what is not.
  bool is_present() const { return field().kind != Field::kAbsent; }
  // The length of an array of any kind.
  Index count() const;

  double number() const;
  Index integer(Index least = 0, Index most = kMaxSize) const;
  bool flag() const { return integer(0, 1); }
  DType dtype() const;
  // Valid until `prepare` returns.
  std::string_view text() const;

  // `words` are in the order of the type's values.
  template <typename Value = Index>
  Value word(std::initializer_list<std::string_view> words) const {
    const auto found = std::ranges::find(words, text());
    return static_cast<Value>(require(found != words.end(), "is unknown") ? found - words.begin() : 0);
  }

  // An array or a typed array, converted into the plan's memory. Each call makes a copy.
  template <typename T = double>
  std::span<const T> numbers() const {
    static_assert(std::is_floating_point_v<T>);
    return converted<T>(list());
  }
  template <typename T = Index>
  std::span<const T> integers(Index least = 0, Index most = kMaxSize) const {
    using Limits = std::numeric_limits<T>;
    static_assert(Limits::is_integer && Limits::digits < 64);
    return converted<T>(
        integer_list(std::max<Index>(least, Limits::min()), std::min<Index>(most, Limits::max())));
  }

  // Refuses the call, in this param's name, unless `condition` holds. Gives the condition.
  bool require(bool condition, std::string_view complaint) const;

 private:
  std::string_view path() const { return {path_.data(), length_}; }
  void append(std::string_view text);
  Field field() const;
  Field field_of(Field::Kind kind) const;
  std::span<const double> list() const { return field_of(Field::kNumbers).numbers; }
  std::span<const double> integer_list(Index least, Index most) const;
  template <typename T>
  std::span<const T> converted(std::span<const double> values) const;

  Planner* planner_;
  std::array<char, 112> path_{};
  std::size_t length_ = 0;
};

class Planner {
 public:
  // Of the table's line, for a `prepare` that serves several.
  const std::string_view id;
  // Without data. Their views are valid, but nothing else about them has been checked.
  const Operands inputs, outputs;
  const Param params{*this, "params"};
  // Those that the device was opened with, such as "threads".
  const Param settings{*this, "settings"};

  bool ok() const { return ok_; }

  // Refuses the call as INVALID_ARGUMENT unless `condition` holds. Gives the condition.
  bool require(bool condition, std::string_view complaint) { return require(condition, {}, complaint); }
  bool require(bool condition, std::string_view subject, std::string_view complaint) {
    if (!condition) fail(Failure::kInvalid, subject, complaint);
    return condition;
  }
  // For a valid call that is past a limit: TOO_LARGE.
  void too_large(std::string_view reason) { fail(Failure::kTooLarge, {}, reason); }
  // For a valid call that this kernel does not serve: NO_KERNEL, unless another kernel takes it.
  void decline(std::string_view reason) { fail(Failure::kDeclined, {}, reason); }

  // Value-initialised memory that lasts as long as the plan, or an empty span once the call is refused. It is
  // aligned to a cache line, and may be read that far past its end.
  template <typename T>
  std::span<T> array(Index count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    T* items = ok_ && count != 0 ? static_cast<T*>(allocate(count, sizeof(T))) : nullptr;
    if (!items) return {};
    std::uninitialized_value_construct_n(items, count);
    return {items, static_cast<std::size_t>(count)};
  }

  // Copies `state` into the plan, for Call::state. It may point at the plan's arrays, and at shapes and
  // strides.
  template <typename State>
  void keep(const State& state) {
    static_assert(std::is_trivially_destructible_v<State> && alignof(State) <= kAlignment);
    if (void* memory = ok_ ? allocate(1, sizeof state) : nullptr) state_ = new (memory) State(state);
  }

 protected:
  static constexpr std::size_t kAlignment = 64;
  enum class Failure { kInvalid, kTooLarge, kDeclined };

  Planner(std::string_view id, Operands inputs, Operands outputs)
      : id(id), inputs(inputs), outputs(outputs) {}
  Planner(const Planner&) = delete;
  ~Planner() = default;

  void fail(Failure failure, std::string_view subject, std::string_view complaint) {
    if (ok_) record(failure, subject, complaint);
    ok_ = false;
  }

  virtual Field find(std::string_view path) const noexcept = 0;
  virtual void record(Failure failure, std::string_view subject, std::string_view complaint) noexcept = 0;
  // Null after refusing the call.
  virtual void* allocate(Index count, Index size) noexcept = 0;

  bool ok_ = true;
  const void* state_ = nullptr;

 private:
  friend class Param;
};

template <typename T>
std::span<const T> Param::converted(std::span<const double> values) const {
  const std::span<T> items = planner_->array<T>(std::ssize(values));
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = static_cast<T>(values[i]);
  return items;
}

}  // namespace visionops
