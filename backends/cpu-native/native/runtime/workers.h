// The threads that share a kernel's tasks.
#pragma once

#include <vector>

#include "addon/native/waiting.h"
#include "cpu-kernels/task_board.h"

namespace visionops {

class Workers : public TaskBoard<Signal> {
 public:
  explicit Workers(int threads);
  ~Workers() { join(); }

 private:
  void join();

  std::vector<std::thread> threads_;
};

}  // namespace visionops
