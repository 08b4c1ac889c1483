#include "exit.h"

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace visionops::cuda {
namespace {

// A call that takes longer is waiting for the card, whose work is being dropped.
constexpr std::chrono::seconds kPatience{1};

std::atomic<int> calls_inside = 0;
std::atomic<bool> is_shut = false;

void shut_gate() {
  if (is_shut.exchange(true)) return;
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (calls_inside > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

GatePass::GatePass() {
  ++calls_inside;
  is_valid_ = !is_shut;
}

GatePass::~GatePass() { --calls_inside; }

void shut_gate_at_exit() { std::atexit(shut_gate); }

}  // namespace visionops::cuda
