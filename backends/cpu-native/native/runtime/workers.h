// The threads that share a kernel's tasks. The caller is worker 0.
#pragma once

#include <vector>

#include "addon/native/waiting.h"
#include "cpu-kernels/host.h"

namespace visionops {

class Workers {
 public:
  explicit Workers(int threads);
  ~Workers() { join(); }

  int threads() const { return static_cast<int>(shares_.size()); }
  void run(Index tasks, Host::Task task, const void* context);

  // From now on no task starts. For a process that is ending; any thread may call it.
  void abandon() { abandoned_ = true; }
  bool abandoned() const { return abandoned_; }

 private:
  // A worker starts on the same share in every call, where its cache still holds the last layer's results,
  // and then helps with the others.
  struct alignas(kCacheLine) Share {
    std::atomic<Index> next;
    Index end;
  };

  void serve(int worker);
  void work(int worker);
  void join();

  std::vector<Share> shares_;
  std::vector<std::thread> threads_;
  Host::Task task_ = nullptr;
  const void* context_ = nullptr;
  int needed_ = 0;
  // The number of the job that workers may enter, or 0.
  std::atomic<std::uint64_t> open_job_ = 0;
  std::uint64_t jobs_ = 0;
  std::atomic<int> inside_ = 0;
  std::atomic<bool> abandoned_ = false;
  Signal opened_, left_;
};

}  // namespace visionops
