#include "threads.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "fiber.h"
#include "memory.h"

namespace emulated {
namespace {

constexpr unsigned kWarp = 32, kCopyBytes = 16;

enum class State { kReady, kAtWarp, kAtBlock, kDone };

struct Copy {
  void* to;
  const void* from;
  int batch;
};

struct Thread {
  Fiber fiber;
  State state;
  std::uint64_t offered;
  std::vector<Copy> copies;
  int batches;
};

// One block runs at a time, under the driver's lock. It is never destroyed, since a process may exit
// meanwhile.
struct Running {
  Thread threads[1024];
  Fiber scheduler;
  const Kernel* kernel;
  const void* arguments;
  std::span<std::byte> shared;
  bool is_backward;
  CUresult result;
}& running = *new Running{};

Thread& self() { return running.threads[threadIdx.x]; }

void wait_as(State state) {
  self().state = state;
  self().fiber.switch_to(running.scheduler);
}

void run_thread() {
  self().fiber.arrive();
  running.kernel->run(running.arguments);
  wait_as(State::kDone);
}

void fail(CUresult result, const char* cause) {
  if (!running.result) running.result = complain(result, cause);
}

// Lets the threads pass if any of them waits at that barrier. Then all must.
bool release(std::span<Thread> threads, State barrier) {
  const std::size_t waiting = std::ranges::count(threads, barrier, &Thread::state);
  if (waiting > 0 && waiting < threads.size())
    fail(CUDA_ERROR_LAUNCH_FAILED, "only some threads reached a barrier");
  for (Thread& thread : threads) {
    if (thread.state == barrier) thread.state = State::kReady;
  }
  return waiting > 0 && !running.result;
}

unsigned in_order(unsigned turn, unsigned count) { return running.is_backward ? count - 1 - turn : turn; }

void run_warp(unsigned first, unsigned lanes) {
  do {
    for (unsigned turn = 0; turn < lanes && !running.result; ++turn) {
      threadIdx.x = first + in_order(turn, lanes);
      if (self().state == State::kReady) running.scheduler.switch_to(self().fiber);
    }
  } while (release({running.threads + first, lanes}, State::kAtWarp));
}

void run_block() {
  const std::span threads(running.threads, blockDim.x);
  for (Thread& thread : threads) {
    thread.fiber.restart(run_thread);
    thread.state = State::kReady;
    thread.batches = 0;
    thread.copies.clear();
  }
  std::memset(running.shared.data(), 0xff, running.shared.size());
  const unsigned warps = (blockDim.x + kWarp - 1) / kWarp;
  do {
    for (unsigned turn = 0; turn < warps; ++turn) {
      const unsigned first = in_order(turn, warps) * kWarp;
      run_warp(first, std::min(kWarp, blockDim.x - first));
    }
  } while (release(threads, State::kAtBlock));
}

}  // namespace

CUresult run_grid(const Kernel& kernel, const void* arguments, const Launch& launch) {
  const Block shared(launch.shared_bytes);
  running.kernel = &kernel;
  running.arguments = arguments;
  running.shared = shared.bytes();
  running.result = CUDA_SUCCESS;
  loads = {};
  blockDim = {launch.threads, 1, 1};
  for (unsigned turn = 0; turn < launch.blocks && !running.result; ++turn) {
    running.is_backward =
        launch.order == Order::kAlternating ? !running.is_backward : launch.order == Order::kBackward;
    blockIdx.x = launch.order == Order::kForward ? turn : launch.blocks - 1 - turn;
    run_block();
  }
  if (!shared.is_intact()) fail(CUDA_ERROR_ILLEGAL_ADDRESS, "a kernel wrote outside its shared memory");
  return running.result;
}

void fault(CUresult result, const char* cause) {
  fail(result, cause);
  for (;;) wait_as(State::kDone);
}

void* shared_memory() { return running.shared.data(); }
int shared_memory_bytes() { return running.shared.size(); }
void await_block() { wait_as(State::kAtBlock); }
void await_warp() { wait_as(State::kAtWarp); }

std::uint64_t exchange(std::uint64_t value, unsigned lane) {
  self().offered = value;
  await_warp();
  value = running.threads[threadIdx.x / kWarp * kWarp + lane].offered;
  await_warp();
  return value;
}

void start_copy(void* to, const void* from) {
  if (to < running.shared.data() || to >= running.shared.data() + running.shared.size()) {
    fault(CUDA_ERROR_ILLEGAL_ADDRESS, "an asynchronous copy must go to shared memory");
  }
  std::memset(to, 0xff, kCopyBytes);
  self().copies.push_back({to, from, self().batches});
}

void commit_copies() { ++self().batches; }

void await_copies(int pending) {
  std::erase_if(self().copies, [&](const Copy& copy) {
    if (copy.batch >= self().batches - pending) return false;
    if (copy.from) {
      std::memcpy(copy.to, copy.from, kCopyBytes);
    } else {
      std::memset(copy.to, 0, kCopyBytes);
    }
    return true;
  });
}

}  // namespace emulated
