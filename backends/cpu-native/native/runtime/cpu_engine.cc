// Runs calls on the device's thread and the workers.
#include <cstring>

#include "addon/native/engine.h"
#include "addon/native/host_heap.h"
#include "instruction_sets.h"
#include "workers.h"

namespace visionops {
namespace {

constexpr Index kMostThreads = 1024;
static_assert(HostHeap::kMargin >= kCacheLine);

class CpuEngine final : public Engine, private Host {
 public:
  CpuEngine(const Fields& settings, const InstructionSet& instruction_set)
      : Engine(settings, instruction_set.kernels),
        instruction_set_(instruction_set),
        heap_(settings.integer("guarded", 0, 1)),
        pool_(heap_, settings.integer("memoryLimit", 0, kMostBytes)),
        workers_(static_cast<int>(settings.integer("threads", 1, kMostThreads))) {}

 private:
  Facts facts() const override {
    return {{"isa", instruction_set_.name}, {"threads", static_cast<double>(threads())}};
  }
  Pool& pool() override { return pool_; }
  Pool& host_pool() override { return pool_; }
  void abandon() override { workers_.abandon(); }

  void execute(const BoundCall& bound) override {
    fault_.reset();
    running_ = &bound;
    instruction_set_.kernels[bound.plan.kernel].run(bound.call, *this);
    for (const SharedContents& contents : bound.contents) {
      check_guards(contents->memory);
      for (const Contents::Packed& packed : contents->packed) check_guards(packed.memory);
    }
    if (fault_) throw *fault_;
  }

  void fill_with_zeros(const Allocation& memory) override { std::memset(memory.data(), 0, memory.bytes()); }
  void copy(const Allocation& from, const Allocation& to) override {
    std::memcpy(to.data(), from.data(), to.bytes());
  }
  SharedContents upload(SharedContents on_host) override { return on_host; }
  SharedContents download(SharedContents contents) override { return contents; }

  void check_guards(const Allocation& memory) {
    if (!heap_.guards_intact(memory)) fault_.emplace("DEVICE_LOST", "a kernel wrote outside its memory");
  }

  int threads() const override { return workers_.threads(); }

  void parallel(Index tasks, Task task, const void* context) override {
    if (!fault_) workers_.run(tasks, task, context);
  }

  void* borrow(Index bytes) override try {
    return fault_ ? nullptr : scratch_.emplace_front(pool_, bytes).data();
  } catch (...) {
    fault_ = current_fault();
    return nullptr;
  }

  void give_back(void* scratch) override {
    const auto found = std::ranges::find(scratch_, scratch, &Allocation::data);
    if (found == scratch_.end()) return;
    check_guards(*found);
    scratch_.erase(found);
  }

  Packing packing(Index input, const PackingKey& key, Index bytes) override try {
    return running_->packing(input, key, bytes);
  } catch (...) {
    fault_ = current_fault();
    return {nullptr, false};
  }

  const InstructionSet instruction_set_;
  HostHeap heap_;
  Pool pool_;
  Workers workers_;

  // Of the call that is running.
  std::optional<Fault> fault_;
  const BoundCall* running_ = nullptr;
  std::list<Allocation> scratch_;
};

}  // namespace

std::unique_ptr<Engine> open_engine(const Fields& settings) {
  return std::make_unique<CpuEngine>(settings, choose_instruction_set(settings.text("instructionSet")));
}

}  // namespace visionops
