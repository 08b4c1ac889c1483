// The exports that run plans. Memory is JavaScript's to manage, and only worker 0 asks it for any.
#include "addon/native/plan.h"
#include "cpu-kernels/task_board.h"
#include "imports.h"
#include "runtime.h"
#include "table.h"

namespace visionops {
namespace {

// As addon/native/waiting.h, on WebAssembly's own futex.
class Signal {
 public:
  void raise() {
    if (sleepers_ == 0) return;
    ++generation_;
    __builtin_wasm_memory_atomic_notify(address(), std::numeric_limits<unsigned>::max());
  }

  template <typename Ready>
  bool wait(const Ready& ready) {
    for (int spin = 0; spin < kSpins; ++spin) {
      if (ready()) return true;
    }
    ++sleepers_;
    const int seen = generation_;
    if (!ready()) __builtin_wasm_memory_atomic_wait32(address(), seen, kForever);
    --sleepers_;
    return ready();
  }

 private:
  // A few tenths of a millisecond: longer than the gap between two layers.
  static constexpr int kSpins = 1 << 17;
  static constexpr std::int64_t kForever = -1;

  int* address() { return reinterpret_cast<int*>(&generation_); }

  std::atomic<int> generation_ = 0, sleepers_ = 0;
};

}  // namespace

class WasmHost final : public Host {
 public:
  explicit WasmHost(int threads) : board_(threads) {}

  void run(const Plan& plan, std::span<const Tensor> tensors) {
    has_failed_ = false;
    wasm::kKernels[plan.kernel].run(plan.call(tensors), *this);
  }
  void serve(int worker) { board_.serve(worker); }
  void close() { board_.abandon(); }

 private:
  struct Job {
    Task task;
    const void* context;
    std::size_t pages;
  };

  // V8 tells a thread late that another has grown the memory, and until then memory.copy and memory.fill trap
  // on the new pages. Growing by nothing makes it look.
  static void run_task(const void* context, Index task, int worker) {
    const Job& job = *static_cast<const Job*>(context);
    if (__builtin_wasm_memory_size(0) < job.pages) __builtin_wasm_memory_grow(0, 0);
    job.task(job.context, task, worker);
  }

  int threads() const override { return board_.threads(); }

  void parallel(Index tasks, Task task, const void* context) override {
    const Job job{task, context, __builtin_wasm_memory_size(0)};
    if (!has_failed_) board_.run(tasks, run_task, &job);
  }

  void* borrow(Index bytes) override { return has_failed_ ? nullptr : noted(js::borrow(bytes)); }

  void give_back(void* scratch) override {
    if (scratch) js::give_back(scratch);
  }

  Packing packing(Index input, const PackingKey& key, Index bytes) override {
    bool filled = false;
    void* const data = noted(js::packing(input, key, bytes, filled));
    return {data, filled};
  }

  void* noted(void* memory) {
    has_failed_ |= !memory;
    return memory;
  }

  TaskBoard<Signal> board_;
  bool has_failed_ = false;
};

EXPORT("open") WasmHost* open(int threads) {
  start_new_block();
  return new WasmHost(threads);
}

// It returns once the host is closed.
EXPORT("serve") void serve(WasmHost& host, int worker) { host.serve(worker); }

EXPORT("close") void close(WasmHost& host) { host.close(); }

// The plan's own copy of its tensors, which `bind` points at the buffers of each run.
EXPORT("bindings") Tensor* bindings(const Plan& plan) {
  Tensor* const tensors = new Tensor[plan.tensors().size()];
  std::ranges::copy(plan.tensors(), tensors);
  return tensors;
}

EXPORT("bind") void bind(Tensor* tensors, int position, std::byte* buffer) {
  tensors[position].point_at(buffer);
}

EXPORT("run") void run(WasmHost& host, const Plan& plan, const Tensor* tensors) {
  if (plan.has_work()) host.run(plan, {tensors, plan.tensors().size()});
}

}  // namespace visionops
