// Runs calls by putting them into the card's stream. Only reads and fences wait, on the device's own thread.
#include "addon/native/host_heap.h"
#include "allocator.h"
#include "graphs.h"
#include "job.h"
#include "transfers.h"

namespace visionops::cuda {
namespace {

class CudaEngine final : public Engine, private Heap {
 public:
  explicit CudaEngine(const Fields& settings)
      : Engine(settings, kKernels),
        ordinal_(settings.integer("ordinal")),
        tf32_(settings.integer("tf32", 0, 1)),
        guarded_(settings.integer("guarded", 0, 1)),
        host_pool_(host_heap_, settings.integer("memoryLimit", 0, kMostBytes)) {}

 private:
  struct Opened {
    explicit Opened(int ordinal) : gpu(ordinal) {}

    Gpu gpu;
    Allocator allocator{gpu};
    Transfers transfers{gpu};
    Graphs graphs{gpu};
  };

  // Opening a card can take seconds, so the event loop does not do it.
  void start() override try {
    opened_.emplace(ordinal_);
    is_open_ = true;
  } catch (const Fault& cause) {
    throw Fault("BACKEND_UNAVAILABLE", cause.what());
  }

  Opened& opened() {
    if (!opened_) throw Fault("BACKEND_UNAVAILABLE", "the card did not open");
    return *opened_;
  }
  Gpu& gpu() { return opened().gpu; }
  bool uses_tf32() const { return tf32_ && opened_->gpu.card().capability >= 80; }

  Facts facts() const override {
    if (!is_open_) return {};
    const Card& card = opened_->gpu.card();
    return {{"adapter", card.name},
            {"capability", card.capability / 10.},
            {"multiprocessors", static_cast<double>(card.processors)},
            {"tf32", static_cast<double>(uses_tf32())}};
  }
  Pool& pool() override { return pool_; }
  Pool& host_pool() override { return host_pool_; }
  void finish() override { gpu().synchronize(); }

  void execute(const BoundCall& bound) override {
    Job job{bound, gpu(), tables_, uses_tf32()};
    kKernels[bound.plan.kernel].run(bound.call, job);
  }

  void submit(const Sequence& sequence, const std::function<void()>& steps) override {
    gpu().hold();
    try {
      steps();
    } catch (...) {
      gpu().take_held();
      throw;
    }
    opened().graphs.submit(&sequence, gpu().take_held());
  }

  void fill_with_zeros(const Allocation& memory) override {
    gpu().fill_with_zeros(memory.data(), memory.bytes());
  }

  void copy(const Allocation& from, const Allocation& to) override {
    if (to.bytes() == 0) return;
    gpu().call(gpu().driver.cuMemcpyDtoDAsync, address_of(to.data()), address_of(from.data()), to.bytes(),
               gpu().stream());
  }

  SharedContents upload(SharedContents on_host) override {
    auto contents = std::make_shared<Contents>(pool_, on_host->memory.bytes());
    opened().transfers.upload(on_host->memory, contents->memory);
    return contents;
  }

  SharedContents download(SharedContents contents) override {
    auto on_host = std::make_shared<Contents>(host_pool_, contents->memory.bytes());
    opened().transfers.download(contents->memory, on_host->memory);
    return on_host;
  }

  // The driver's own granularity is 512 bytes. Guarded memory has no slack for an overrun to hide in.
  Index capacity_for(Index bytes) const override {
    bytes = std::max<Index>(bytes, 1);
    return guarded_ ? bytes : size_class(bytes, 512);
  }
  std::byte* allocate(Index capacity) override { return opened().allocator.allocate(capacity); }
  void release(std::byte* start, Index) noexcept override { opened_->allocator.release(start); }
  void purge() noexcept override {
    if (opened_) opened_->allocator.trim();
  }
  // Bytes of all ones are NaN. Should this fail, so will the next call.
  std::byte* lend(std::byte* start, Index bytes) override try {
    if (guarded_) opened_->gpu.fill(start, 0xff, bytes);
    return start;
  } catch (...) {
    return start;
  }

  const int ordinal_;
  const bool tf32_, guarded_;
  std::optional<Opened> opened_;
  std::atomic<bool> is_open_ = false;
  HostHeap host_heap_;
  Pool host_pool_;
  // The driver refuses what the card cannot hold.
  Pool pool_{*this, kMostBytes};
  Tables tables_;
};

}  // namespace
}  // namespace visionops::cuda

std::unique_ptr<visionops::Engine> visionops::open_engine(const Fields& settings) {
  return std::make_unique<cuda::CudaEngine>(settings);
}
