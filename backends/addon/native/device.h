// The in-order queue. One thread calls these methods and returns at once; the device's own thread does the
// work.
#pragma once

#include <deque>
#include <functional>

#include "engine.h"
#include "waiting.h"

namespace visionops {

class Device {
 public:
  using Handle = std::uint32_t;

  // What a read or a fence came to.
  struct Outcome {
    std::shared_ptr<Contents> contents;
    std::optional<Fault> fault;
  };

  // `on_outcome` is called on the device's thread whenever there is one more to take.
  Device(std::unique_ptr<Engine> engine, std::function<void()> on_outcome);
  // Drops the work that has not started.
  ~Device();

  // Complete once a fence has passed.
  Facts facts() const { return engine_->facts(); }
  Pool::Totals memory() const { return engine_->pool().totals(); }

  std::span<const Engine::Preparer> kernels() const { return engine_->kernels(); }
  std::shared_ptr<const Plan> plan(const Fields& description) const { return engine_->plan(description); }

  const Plan::SharedSettings& settings() const { return engine_->settings(); }

  Handle alloc(Index bytes);
  void free(Handle buffer);
  void write(Handle buffer, std::span<const std::byte> data);
  void copy(Handle from, Handle to);
  void clear(Handle buffer);
  void run(std::shared_ptr<const Plan> plan, std::span<const Handle> buffers);

  // Gives a ticket, with which `cancel` stops it before its next step.
  Index replay(std::shared_ptr<const Sequence> sequence, std::span<const Handle> buffers);
  void cancel(Index ticket);

  // Each of these three gives one outcome, in the order of the calls. A fence's is the first fault since the
  // last.
  void read(Handle buffer);
  void fence();
  // A replay whose outcome is each step's milliseconds, as doubles.
  void time(std::shared_ptr<const Sequence> sequence, std::span<const Handle> buffers);
  Outcome take_outcome();

 private:
  using Command = std::function<void()>;

  const std::shared_ptr<Buffer>& find(Handle buffer) const;
  std::vector<std::shared_ptr<Buffer>> find(std::span<const Handle> buffers) const;
  void enqueue(Command command);
  void enqueue_outcome(std::function<void(Outcome&)> fill);
  void relieve(const Fault& fault);
  std::chrono::steady_clock::duration sweep_if_due();
  void serve();
  void attempt(const Command& command);

  const std::unique_ptr<Engine> engine_;
  std::function<void()> on_outcome_;

  // The caller's.
  std::vector<std::shared_ptr<Buffer>> buffers_;
  std::vector<Handle> unused_handles_;
  std::deque<std::shared_ptr<Outcome>> outcomes_;
  // Whether each queued replay has been cancelled, from the one with `first_ticket_` on.
  std::deque<std::weak_ptr<std::atomic<bool>>> cancelled_;
  Index first_ticket_ = 0;

  // The device thread's.
  std::optional<Fault> unreported_;
  std::chrono::steady_clock::time_point next_sweep_;

  std::mutex mutex_;
  std::vector<Command> commands_;
  std::atomic<bool> has_commands_ = false, closing_ = false;
  std::atomic<Index> ready_outcomes_ = 0;
  Signal enqueued_;
  std::thread thread_;
};

}  // namespace visionops
