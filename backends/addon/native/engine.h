// Runs planned calls on buffers. A backend derives from it, and supplies the memory and the kernels.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <variant>

#include "plan.h"
#include "pool.h"
#include "sequence.h"

namespace visionops {

// A tensor's values at one time. They never change while anything else refers to them, so a copy or a pending
// read is one more reference, and packed forms can never be stale.
struct Contents {
  struct Packed {
    Packed(Index kernel, const void* start, const Layout& view, const PackingKey& key, Pool& pool,
           Index bytes)
        : kernel(kernel), start(start), view(view), key(key), memory(pool, bytes) {}

    // Which kernel made it, of which view of these values. Views of an arena may differ only in their start.
    Index kernel;
    const void* start;
    Layout view;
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
  // The number of the last call that Engine::check saw it in. The caller's thread alone uses it.
  Index last_call = 0;

  void assign(std::shared_ptr<Contents> values) {
    contents = std::move(values);
    fault.reset();
  }
  void fail(const Fault& cause) {
    contents.reset();
    fault = cause;
  }
};

// A call that is being run, with the contents behind its tensors.
struct BoundCall {
  const Plan& plan;
  Call call;
  // By position.
  std::span<const std::shared_ptr<Contents>> contents;
  Pool& pool;

  // A packed form of the input at `position`, which the kernel fills if it is new.
  Packing packing(Index position, const PackingKey& key, Index bytes) const;
};

// Becomes `device.info`.
using Facts = std::map<std::string, std::variant<std::string, double>>;

// Its methods are for the device's thread, unless they say otherwise.
class Engine {
 public:
  using Buffers = std::span<const std::shared_ptr<Buffer>>;
  using SharedContents = std::shared_ptr<Contents>;

  // What all backends' tables have in common.
  struct Preparer {
    std::string_view id;
    void (*prepare)(Planner&);
  };

  virtual ~Engine() = default;

  // For the caller's thread. `plan` throws for an invalid call, and `check` for buffers that do not fit a
  // plan.
  std::shared_ptr<const Plan> plan(const Fields& description) const;
  void check(const Plan& plan, Buffers buffers);
  void check(const Sequence& sequence, Buffers buffers);
  const Plan::SharedSettings& settings() const { return settings_; }

  // Any thread may call these.
  std::span<const Preparer> kernels() const { return kernels_; }
  virtual Facts facts() const = 0;
  virtual Pool& pool() = 0;
  // For values on their way from or to JavaScript.
  virtual Pool& host_pool() = 0;
  // Cuts the running call short, for a device that is closing.
  virtual void abandon() {}

  // Slow set-up, which the first fence reports on.
  virtual void start() {}
  // Waits for work that outlasts its call.
  virtual void finish() {}

  // These throw the fault that they also leave in their outputs.
  void run(const Plan& plan, Buffers buffers);
  // It asks `goes_on` before each step. If not, it fails its outputs and throws nothing.
  void replay(const Sequence& sequence, Buffers buffers, const std::function<bool()>& goes_on);
  void write(Buffer& buffer, SharedContents on_host);
  void clear(Buffer& buffer);

  // Throws the buffer's fault. One that was never written holds zeros.
  SharedContents read(Buffer& buffer) { return download(contents_of(buffer)); }

 protected:
  template <typename Context>
  Engine(const Fields& settings, std::span<const Kernel<Context>> table)
      : settings_(std::make_shared<Fields>(settings)) {
    for (const Kernel<Context>& kernel : table) kernels_.push_back({kernel.id, kernel.prepare});
  }

  // Runs the table's line that the plan names.
  virtual void execute(const BoundCall& bound) = 0;
  // Runs a sequence's steps. A backend may hold their work back meanwhile, and drop it if they throw.
  virtual void submit(const Sequence&, const std::function<void()>& steps) { steps(); }
  virtual void fill_with_zeros(const Allocation& memory) = 0;
  virtual void copy(const Allocation& from, const Allocation& to) = 0;
  virtual SharedContents upload(SharedContents on_host) = 0;
  virtual SharedContents download(SharedContents contents) = 0;

 private:
  void run_bound(const Plan& plan, std::span<const Tensor> tensors, std::span<const SharedContents> contents);
  const SharedContents& contents_of(Buffer& buffer);
  SharedContents writable(Buffer& buffer, bool keep_values);

  const Plan::SharedSettings settings_;
  std::vector<Preparer> kernels_;
  Index checked_calls_ = 0;
};

// Each addon defines this.
std::unique_ptr<Engine> open_engine(const Fields& settings);

}  // namespace visionops
