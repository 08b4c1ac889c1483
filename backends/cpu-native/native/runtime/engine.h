// Runs planned calls on buffers, on the calling thread and the workers. It knows nothing of JavaScript.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "instruction_sets.h"
#include "memory.h"
#include "plan.h"
#include "workers.h"

namespace visionops {

// A tensor's values at one time. They never change while anything else refers to them, so a copy or a pending
// read is one more reference, and packed forms can never be stale.
struct Contents {
  struct Packed {
    Packed(const PackingKey& key, Pool& pool, Index bytes) : key(key), memory(pool, bytes) {}

    PackingKey key;
    Allocation memory;
  };

  Contents(Pool& pool, Index bytes) : memory(pool, bytes) {}

  Allocation memory;
  std::list<Packed> packed;  // the most recently used first
};

// Memory comes with the first values. A call that fails leaves its fault in its outputs, and so do calls on
// those.
struct Buffer {
  Index bytes;
  std::shared_ptr<Contents> contents = {};
  std::optional<Fault> fault = {};

  void assign(std::shared_ptr<Contents> values) { contents = std::move(values), fault.reset(); }
  void fail(const Fault& cause) { contents.reset(), fault = cause; }
};

struct EngineOptions {
  std::string instruction_set;
  int threads;
  Index memory_limit;
  bool guarded;
};

class Engine final : private Host {
 public:
  explicit Engine(const EngineOptions& options)
      : instruction_set(choose_instruction_set(options.instruction_set)),
        pool(options.memory_limit, options.guarded),
        workers(options.threads) {}

  const InstructionSet instruction_set;
  Pool pool;
  Workers workers;

  // Throws unless the buffers have the plan's sizes. Any thread may call it.
  static void check(const Plan& plan, std::span<const std::shared_ptr<Buffer>> buffers);

  // These throw the fault that they also leave in their outputs.
  void run(const Plan& plan, std::span<const std::shared_ptr<Buffer>> buffers);
  void clear(Buffer& buffer);

  // Throws the buffer's fault. One that was never written holds zeros.
  const std::shared_ptr<Contents>& contents_of(Buffer& buffer);

 private:
  std::shared_ptr<Contents> writable(Buffer& buffer, bool keep_values);
  void check_guards(const Allocation& memory);

  int threads() const override { return workers.threads(); }
  void parallel(Index tasks, Task task, const void* context) override;
  void* borrow(Index bytes) override;
  void give_back(void* scratch) override;
  Packing packing(const PackingKey& key, Index bytes) override;

  // Of the call that is running.
  std::optional<Fault> fault_;
  Contents* weight_ = nullptr;
  std::list<Allocation> scratch_;
};

}  // namespace visionops
