// Waiting for another thread: briefly awake, since waking a sleeper takes longer than a small layer.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace visionops {

// Gives the core to any thread that wants it, JavaScript's above all.
template <typename Ready>
bool spin_until(const Ready& ready, std::chrono::microseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!ready()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

// Tells waiting threads that their condition, which must be of atomics, may have come true.
class Signal {
 public:
  void raise() {
    if (sleepers_ == 0) return;
    // A sleeper that has tested its condition holds the mutex until it sleeps.
    mutex_.lock();
    mutex_.unlock();
    raised_.notify_all();
  }

  // False if the time ran out.
  template <typename Ready>
  bool wait(const Ready& ready, std::chrono::steady_clock::duration timeout = std::chrono::hours(1)) {
    if (spin_until(ready, kPatience)) return true;
    std::unique_lock lock(mutex_);
    ++sleepers_;
    const bool is_ready = raised_.wait_for(lock, timeout, ready);
    --sleepers_;
    return is_ready;
  }

 private:
  static constexpr std::chrono::microseconds kPatience{500};

  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable raised_;
};

}  // namespace visionops
