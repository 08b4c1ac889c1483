#include "workers.h"

#include <algorithm>

namespace visionops {

Workers::Workers(int threads) : shares_(threads) {
  try {
    for (int worker = 1; worker < threads; ++worker) threads_.emplace_back(&Workers::serve, this, worker);
  } catch (...) {
    join();
    throw;
  }
}

void Workers::join() {
  abandon();
  opened_.raise();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::run(Index tasks, Host::Task task, const void* context) {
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

void Workers::serve(int worker) {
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

void Workers::work(int worker) {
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

}  // namespace visionops
