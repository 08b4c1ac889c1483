// Runs planned calls on buffers. A backend derives from it, and supplies the memory and the kernels.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <variant>

#include "plan.h"
#include "pool.h"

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

  // The packed form of `key`, which the caller fills if it is new.
  Packing packing(const PackingKey& key, Pool& pool, Index bytes);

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

// Becomes `device.info`.
using Facts = std::map<std::string, std::variant<std::string, double>>;

// Its methods are for the device's thread, unless they say otherwise.
class Engine {
 public:
  using Buffers = std::span<const std::shared_ptr<Buffer>>;
  using SharedContents = std::shared_ptr<Contents>;

  virtual ~Engine() = default;

  // Any thread may call these.
  static void check(const Plan& plan, Buffers buffers);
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
  void write(Buffer& buffer, SharedContents on_host);
  void clear(Buffer& buffer);

  // Throws the buffer's fault. One that was never written holds zeros.
  SharedContents read(Buffer& buffer) { return download(contents_of(buffer)); }

 protected:
  // `operands` are the contents behind the call's tensors, and `weight` is one of them or null.
  virtual void execute(const Call& call, std::span<const SharedContents> operands, Contents* weight) = 0;
  virtual void fill_with_zeros(const Allocation& memory) = 0;
  virtual void copy(const Allocation& from, const Allocation& to) = 0;
  virtual SharedContents upload(SharedContents on_host) = 0;
  virtual SharedContents download(SharedContents contents) = 0;

 private:
  const SharedContents& contents_of(Buffer& buffer);
  SharedContents writable(Buffer& buffer, bool keep_values);
};

// Each addon defines this.
std::unique_ptr<Engine> open_engine(const Fields& settings);

}  // namespace visionops
