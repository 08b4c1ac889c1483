// How a host's threads share a kernel's tasks. The caller of `run` is worker 0.
#pragma once

#include <atomic>
#include <vector>

#include "host.h"

namespace visionops {

// `Signal` is how threads wait, as in addon/native/waiting.h.
template <typename Signal>
class TaskBoard {
 public:
  explicit TaskBoard(int threads) : shares_(threads) {}

  int threads() const { return static_cast<int>(shares_.size()); }

  void run(Index tasks, Host::Task task, const void* context) {
    if (abandoned_ || tasks <= 0) return;
    if (tasks == 1) return task(context, 0, 0);
    needed_ = std::min<Index>(threads(), tasks);
    for (int worker = 0; worker < needed_; ++worker) {
      shares_[worker].next = tasks * worker / needed_;
      shares_[worker].end = tasks * (worker + 1) / needed_;
    }
    task_ = task;
    context_ = context;
    ++jobs_;
    open_job_ = jobs_;
    opened_.raise();
    work(0);
    // Workers that have not come by now are not waited for.
    open_job_ = 0;
    while (!left_.wait([&] { return inside_ == 0; })) continue;
  }

  // What each other thread does, until the board is abandoned.
  void serve(int worker) {
    for (std::uint64_t done = 0; !abandoned_;) {
      if (!opened_.wait([&] { return open_job_ > done || abandoned_; })) continue;
      ++inside_;
      // Read again, now that the job cannot end without this worker.
      if (const std::uint64_t job = open_job_; job > done) {
        done = job;
        work(worker);
      }
      if (--inside_ == 0) left_.raise();
    }
  }

  // From now on no task starts. Any thread may call it.
  void abandon() {
    abandoned_ = true;
    opened_.raise();
  }

 private:
  // A worker starts on the same share in every call, where its cache still holds the last layer's results,
  // and then helps with the others.
  struct alignas(kCacheLine) Share {
    std::atomic<Index> next;
    Index end;
  };

  void work(int worker) {
    if (worker >= needed_) return;
    for (int turn = 0; turn < needed_; ++turn) {
      Share& share = shares_[(worker + turn) % needed_];
      while (!abandoned_) {
        const Index task = share.next.fetch_add(1);
        if (task >= share.end) break;
        task_(context_, task, worker);
      }
    }
  }

  std::vector<Share> shares_;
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
