// One card: its context, its stream and the kernels. The thread that opens it is the one that may use it; any
// thread may free its memory, or close it.
#pragma once

#include <exception>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "../interface/gemm.h"
#include "../interface/primitives/copy.h"
#include "../interface/primitives/indexing.h"
#include "../interface/primitives/map.h"
#include "../interface/primitives/scan.h"
#include "../interface/primitives/select.h"
#include "../interface/primitives/window.h"
#include "../interface/rois.h"
#include "../interface/shifts.h"
#include "addon/native/pool.h"
#include "driver.h"

namespace visionops::cuda {

template <typename K>
inline constexpr const char* kSymbol = nullptr;
#define KERNEL(symbol, ...) \
  template <>               \
  inline constexpr const char* kSymbol<__VA_ARGS__> = #symbol;
#include "../interface/kernels.inc"
#undef KERNEL

template <typename K>
concept Listed = kSymbol<K>
!= nullptr;

// Throws TOO_LARGE for what a kernel could not count.
Count counted(Index number);

inline CUdeviceptr address_of(const void* on_device) { return reinterpret_cast<CUdeviceptr>(on_device); }

// What an event needs for its waiter to sleep, and not to spin.
constexpr unsigned kBlockingEvent = CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING;

struct Card {
  std::string name;
  // Ten times the compute capability.
  int capability, processors;
  // A multiprocessor's shared memory, and what the driver takes of it for each block.
  int shared_bytes, reserved_shared_bytes;
  bool has_memory_pools;

  // What a block may have, if this many are to be resident. It is handed out in steps of up to 256 bytes.
  int shared_bytes_each(int blocks) const {
    return shared_bytes / blocks / 256 * 256 - reserved_shared_bytes;
  }

  // A kernel with a pipeline gets as many stages as leave room for its resident blocks.
  template <typename K>
  int shared_bytes_for() const {
    if constexpr (requires { K::stages_in(0); }) {
      const bool has_async_copies = capability >= 80;
      return K::shared_bytes(has_async_copies ? K::stages_in(shared_bytes_each(K::kResidentBlocks))
                                              : kMinStages);
    }
    return K::kSharedBytes;
  }
};

// A launch that has been held back.
struct Launch {
  CUfunction function;
  Count blocks;
  int threads, shared_bytes;
  std::vector<std::byte> arguments;

  bool operator==(const Launch&) const = default;
};

class Gpu {
 public:
  explicit Gpu(int ordinal);
  ~Gpu() { close(); }

  const Driver driver;
  const Card& card() const { return card_; }
  CUdevice device() const { return device_; }
  bool is_lost() const { return lost_.has_value(); }

  // What is put into it must follow any launches that are being held, so this enqueues them and holds no
  // more.
  CUstream stream() noexcept;

  // Any failure but a lack of memory may leave the context invalid, so every later call fails with it too.
  template <typename Function, typename... Arguments>
  void call(const Driver::Entry<Function>& entry, Arguments... arguments) {
    if (lost_) throw *lost_;
    if (const CUresult result = entry.call(arguments...)) fail(entry.name, result);
  }

  template <Listed K>
  void launch(Index blocks, const K::Arguments& arguments) {
    launch<K>(blocks, arguments, card_.shared_bytes_for<K>());
  }

  template <Listed K>
  void launch(Index blocks, K::Arguments arguments, int shared_bytes) {
    // So that equal arguments are equal bytes. Without this, a graph only gets updates that it did not need.
#if __has_builtin(__builtin_clear_padding)
    if constexpr (!std::has_unique_object_representations_v<typename K::Arguments>)
      __builtin_clear_padding(&arguments);
#endif
    launch(kSymbol<K>, counted(blocks), K::kThreads, shared_bytes, std::as_bytes(std::span(&arguments, 1)));
  }

  // From here on, launches are only noted.
  void hold() { held_.emplace(); }
  // Ends that, and gives the launches that are still to be enqueued. Throws if one of the others failed.
  std::vector<Launch> take_held();
  void enqueue(std::span<const Launch> launches);

  void fill(void* memory, std::uint8_t value, Index bytes);
  void fill_with_zeros(void* memory, Index bytes) { fill(memory, 0, bytes); }
  // Sleeps until the stream is empty.
  void synchronize();

  // For giving things back, from any thread: runs `body` in the context. It is too late for errors.
  template <typename Body>
  void in_context(const Body& body) noexcept {
    if (driver.cuCtxPushCurrent.call(context_)) return;
    body();
    CUcontext popped;
    driver.cuCtxPopCurrent.call(&popped);
  }

  // The same, for what the stream may still be using.
  template <typename Body>
  void when_idle(const Body& body) noexcept {
    in_context([&] {
      if (idle_ && !driver.cuEventRecord.call(idle_, stream())) driver.cuEventSynchronize.call(idle_);
      body();
    });
  }

 private:
  void open(int ordinal);
  void describe_card();
  void load_kernels();
  void close() noexcept;
  [[noreturn]] void fail(const char* function, CUresult result);
  void launch(const char* symbol, Count blocks, int threads, int shared_bytes,
              std::span<const std::byte> arguments);
  void enqueue(CUfunction function, Count blocks, int threads, int shared_bytes, const void* arguments);

  Card card_{};
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  CUevent idle_ = nullptr;
  CUmodule module_ = nullptr;
  std::unordered_map<const char*, CUfunction> functions_;
  std::optional<std::vector<Launch>> held_;
  std::exception_ptr held_failure_;
  std::optional<Fault> lost_;
};

}  // namespace visionops::cuda
