#include "device.h"

#include <utility>

namespace visionops {

Device::Device(std::unique_ptr<Engine> engine, std::function<void()> on_outcome)
    : engine_(std::move(engine)), on_outcome_(std::move(on_outcome)), thread_(&Device::serve, this) {}

Device::~Device() {
  closing_ = true;
  engine_->abandon();
  enqueued_.raise();
  thread_.join();
}

Device::Handle Device::alloc(Index bytes) {
  auto buffer = std::make_shared<Buffer>(Buffer{bytes});
  if (unused_handles_.empty()) {
    buffers_.emplace_back();
    unused_handles_.push_back(buffers_.size() - 1);
  }
  const Handle handle = unused_handles_.back();
  unused_handles_.pop_back();
  buffers_[handle] = std::move(buffer);
  return handle;
}

void Device::free(Handle buffer) {
  find(buffer);
  unused_handles_.push_back(buffer);
  enqueue([last_reference = std::move(buffers_[buffer])] {});
}

// An upload goes to fresh memory, so it cannot overtake queued work.
void Device::write(Handle buffer, std::span<const std::byte> data) try {
  const auto& target = find(buffer);
  if (std::ssize(data) != target->bytes) refuse("the data and the buffer differ in size");
  auto contents = std::make_shared<Contents>(engine_->host_pool(), target->bytes);
  // GCC 12 makes a loop of single bytes of `ranges::copy` from a span.
  std::copy_n(data.data(), data.size(), contents->memory.data());
  enqueue([this, target, contents = std::move(contents)] { engine_->write(*target, contents); });
} catch (const Fault& fault) {
  relieve(fault);
  throw;
}

void Device::copy(Handle from, Handle to) {
  if (find(from)->bytes != find(to)->bytes) refuse("the buffers differ in size");
  enqueue([source = find(from), target = find(to)] {
    target->contents = source->contents;
    target->fault = source->fault;
  });
}

void Device::clear(Handle buffer) {
  enqueue([this, target = find(buffer)] { engine_->clear(*target); });
}

void Device::run(std::shared_ptr<const Plan> plan, std::span<const Handle> buffers) {
  auto operands = find(buffers);
  engine_->check(*plan, operands);
  enqueue([this, plan = std::move(plan), operands = std::move(operands)] { engine_->run(*plan, operands); });
}

Index Device::replay(std::shared_ptr<const Sequence> sequence, std::span<const Handle> buffers) {
  auto given = find(buffers);
  engine_->check(*sequence, given);
  while (!cancelled_.empty() && cancelled_.front().expired()) {
    cancelled_.pop_front();
    ++first_ticket_;
  }
  const auto cancelled = std::make_shared<std::atomic<bool>>(false);
  cancelled_.push_back(cancelled);
  enqueue([this, sequence = std::move(sequence), given = std::move(given), cancelled] {
    engine_->replay(*sequence, given, [&] { return !*cancelled && !closing_; });
  });
  return first_ticket_ + std::ssize(cancelled_) - 1;
}

void Device::cancel(Index ticket) {
  const Index position = ticket - first_ticket_;
  if (position < 0 || position >= std::ssize(cancelled_)) return;
  if (const auto cancelled = cancelled_[position].lock()) *cancelled = true;
}

void Device::time(std::shared_ptr<const Sequence> sequence, std::span<const Handle> buffers) {
  auto given = find(buffers);
  engine_->check(*sequence, given);
  enqueue_outcome([this, sequence = std::move(sequence), given = std::move(given)](Outcome& outcome) {
    using Clock = std::chrono::steady_clock;
    std::vector<Clock::time_point> marks;
    const auto mark = [&] {
      engine_->finish();
      marks.push_back(Clock::now());
      return !closing_;
    };
    engine_->replay(*sequence, given, mark);
    if (!mark()) return;
    std::vector<double> times;
    for (std::size_t step = 0; step + 1 < marks.size(); ++step)
      times.push_back(std::chrono::duration<double, std::milli>(marks[step + 1] - marks[step]).count());
    const auto bytes = std::as_bytes(std::span(times));
    outcome.contents = std::make_shared<Contents>(engine_->host_pool(), bytes.size());
    std::ranges::copy(bytes, outcome.contents->memory.data());
  });
}

void Device::read(Handle buffer) {
  enqueue_outcome(
      [this, source = find(buffer)](Outcome& outcome) { outcome.contents = engine_->read(*source); });
}

void Device::fence() {
  enqueue_outcome([this](Outcome& outcome) {
    attempt([this] { engine_->finish(); });
    outcome.fault = std::exchange(unreported_, std::nullopt);
  });
}

Device::Outcome Device::take_outcome() {
  if (ready_outcomes_ == 0) refuse("no read or fence has finished");
  --ready_outcomes_;
  Outcome outcome = std::move(*outcomes_.front());
  outcomes_.pop_front();
  if (outcome.fault) relieve(*outcome.fault);
  return outcome;
}

const std::shared_ptr<Buffer>& Device::find(Handle buffer) const {
  if (buffer >= buffers_.size() || !buffers_[buffer]) refuse("a buffer is unknown or was freed");
  return buffers_[buffer];
}

std::vector<std::shared_ptr<Buffer>> Device::find(std::span<const Handle> buffers) const {
  std::vector<std::shared_ptr<Buffer>> found;
  found.reserve(buffers.size());
  for (const Handle buffer : buffers) found.push_back(find(buffer));
  return found;
}

void Device::enqueue(Command command) {
  {
    const std::lock_guard lock(mutex_);
    commands_.push_back(std::move(command));
    has_commands_ = true;
  }
  enqueued_.raise();
}

// The outcome is made here, so that the device's thread can always deliver it.
void Device::enqueue_outcome(std::function<void(Outcome&)> fill) {
  const auto outcome = outcomes_.emplace_back(std::make_shared<Outcome>());
  try {
    enqueue([this, outcome, fill = std::move(fill)] {
      try {
        fill(*outcome);
      } catch (...) {
        outcome->fault = current_fault();
      }
      ++ready_outcomes_;
      on_outcome_();
    });
  } catch (...) {
    outcomes_.pop_back();
    throw;
  }
}

// Once the caller hears that memory ran out, all that can be made again is dropped, so that a retry has a
// chance.
void Device::relieve(const Fault& fault) try {
  if (std::string_view(fault.code) != "OUT_OF_MEMORY") return;
  enqueue([this, buffers = buffers_] {
    for (const auto& buffer : buffers) {
      if (buffer && buffer->contents) buffer->contents->packed.clear();
    }
    engine_->pool().trim();
    engine_->host_pool().trim();
  });
} catch (const std::bad_alloc&) {
  // The fault itself must still be reported.
}

// Gives the time until the next sweep.
std::chrono::steady_clock::duration Device::sweep_if_due() {
  const auto now = std::chrono::steady_clock::now();
  if (now >= next_sweep_) {
    next_sweep_ = now + Pool::kSweepInterval;
    engine_->pool().sweep();
    if (&engine_->host_pool() != &engine_->pool()) engine_->host_pool().sweep();
  }
  return next_sweep_ - now;
}

void Device::serve() {
  const auto called = [&] { return has_commands_ || closing_; };
  attempt([this] { engine_->start(); });
  std::vector<Command> batch;
  while (!closing_) {
    if (!enqueued_.wait(called, sweep_if_due())) continue;
    {
      const std::lock_guard lock(mutex_);
      batch.swap(commands_);
      has_commands_ = false;
    }
    for (Command& command : batch) {
      if (closing_) return;
      // Destroyed at once, since it may hold the last reference to a buffer.
      attempt(std::exchange(command, nullptr));
    }
    batch.clear();
  }
}

void Device::attempt(const Command& command) try { command(); } catch (...) {
  if (!unreported_) unreported_ = current_fault();
}

}  // namespace visionops
