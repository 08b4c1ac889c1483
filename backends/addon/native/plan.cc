#include "plan.h"

namespace visionops {
namespace {

// Plans are kept by the thousand and lie outside the device's memory limit. This holds a table with an entry
// for each pixel of an 8K image.
constexpr Index kMostPlanBytes = 256 << 20;

}  // namespace

// Turns `prepare`'s first refusal into an exception, which is thrown only once the kernel's code has
// returned.
class Plan::Builder final : public Planner {
 public:
  Builder(Plan& plan, const Fields& fields)
      : Planner(fields.find("op").text, plan.call(plan.tensors_).inputs, plan.call(plan.tensors_).outputs),
        plan_(plan),
        fields_(fields) {}

  void finish() {
    if (fault_) throw *fault_;
    plan_.state_ = state_;
  }

 private:
  Field find(std::string_view path) const noexcept override {
    constexpr std::string_view kSettings = "settings.";
    if (path.starts_with(kSettings)) return plan_.settings->find(path.substr(kSettings.size()));
    return fields_.find(path);
  }

  void record(Failure failure, std::string_view subject, std::string_view complaint) noexcept override try {
    std::string reason(subject);
    if (!subject.empty()) reason += ' ';
    reason += complaint;
    if (failure == Failure::kInvalid) refuse(reason);
    if (failure == Failure::kTooLarge) throw Fault("TOO_LARGE", reason);
    plan_.declined_ = reason;
  } catch (...) {
    fault_ = current_fault();
  }

  void* allocate(Index count, Index size) noexcept override try {
    if (!require(count >= 0, "a table has a negative length")) return nullptr;
    if (count > (kMostPlanBytes - plan_.bytes_) / size) {
      too_large("the call's tables take more than 256 MiB");
      return nullptr;
    }
    // One margin to align it, and one to be read.
    std::size_t room = count * size + 2 * kAlignment;
    void* start = plan_.arrays_.emplace_back(std::make_unique<std::byte[]>(room)).get();
    plan_.bytes_ += room;
    return std::align(kAlignment, count * size, start, room);
  } catch (...) {
    fault_ = current_fault();
    ok_ = false;
    return nullptr;
  }

  Plan& plan_;
  const Fields& fields_;
  std::optional<Fault> fault_;
};

Plan::Plan(const Fields& fields, SharedSettings settings, Index kernel, void (*prepare)(Planner&))
    : settings(std::move(settings)), kernel(kernel) {
  read_operands(fields, "inputs", false);
  input_count_ = std::ssize(operands_);
  read_operands(fields, "outputs", true);
  for (const auto& [name, layout, accumulate] : operands_) {
    tensors_.push_back({.name = name,
                        .dtype = layout.dtype,
                        .accumulate = accumulate,
                        .shape = layout.shape,
                        .strides = layout.strides,
                        .elements = layout.elements,
                        .offset = layout.offset,
                        .position = std::ssize(tensors_)});
    bytes_ += sizeof(Operand) + sizeof(Tensor) + 2 * layout.shape.size() * sizeof(Index);
  }
  Builder builder(*this, fields);
  prepare(builder);
  builder.finish();
}

void Plan::read_operands(const Fields& fields, const std::string& side, bool are_outputs) {
  const Index count = fields.integer(side + ".length");
  for (Index i = 0; i < count; ++i) {
    const std::string path = side + "." + std::to_string(i);
    const bool accumulate = are_outputs && fields.integer(path + ".accumulate", 0, 1);
    operands_.push_back({fields.text(path + ".name"), Layout::read(fields, path, are_outputs), accumulate});
  }
}

}  // namespace visionops
