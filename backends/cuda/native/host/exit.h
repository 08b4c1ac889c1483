// `exit()` takes the driver down while a device's thread may still be feeding it. So every call passes a
// gate, which an exit handler shuts ahead of the driver's own.
#pragma once

namespace visionops::cuda {

// Lasts for one use of the driver or of its pinned memory, which is allowed only if this is true.
class GatePass {
 public:
  GatePass();
  GatePass(const GatePass&) = delete;
  ~GatePass();

  explicit operator bool() const { return is_valid_; }

 private:
  bool is_valid_;
};

// Exit handlers run in reverse order, so this must follow whatever makes the driver register one.
void shut_gate_at_exit();

}  // namespace visionops::cuda
