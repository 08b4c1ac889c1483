// One card: its context, its stream and the kernels. The thread that opens it is the one that may use it; any
// thread may free its memory, or close it.
#pragma once

#include <optional>
#include <unordered_map>

#include "../interface/gemm.h"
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

struct Card {
  std::string name;
  // Ten times the compute capability.
  int capability, processors;
  int driver_version;
};

class Gpu {
 public:
  explicit Gpu(int ordinal);
  ~Gpu() { close(); }

  const Driver driver;
  const Card& card() const { return card_; }
  CUstream stream() const { return stream_; }

  // Any failure but a lack of memory may leave the context invalid, so every later call fails with it too.
  template <typename Function, typename... Arguments>
  void call(const Driver::Entry<Function>& entry, Arguments... arguments) {
    if (lost_) throw *lost_;
    if (const CUresult result = entry.call(arguments...)) fail(entry.name, result);
  }

  template <Listed K>
  void launch(Index blocks, K::Arguments arguments) {
    launch(kSymbol<K>, counted(blocks), K::kThreads, K::kSharedBytes, &arguments);
  }

  // Null when there is no room.
  std::byte* allocate(Index bytes);
  void release(std::byte* memory) noexcept;
  void fill_with_zeros(void* memory, Index bytes);
  void fill_with_nan(void* memory, Index bytes) noexcept;
  void synchronize() { call(driver.cuStreamSynchronize, stream_); }

  // For giving things back: waits for the stream, and runs `body` in the context. It is too late for errors.
  template <typename Body>
  void when_idle(const Body& body) noexcept {
    if (driver.cuCtxPushCurrent.call(context_)) return;
    if (stream_) driver.cuStreamSynchronize.call(stream_);
    body();
    CUcontext popped;
    driver.cuCtxPopCurrent.call(&popped);
  }

 private:
  void open(int ordinal);
  void close() noexcept;
  [[noreturn]] void fail(const char* function, CUresult result);
  void launch(const char* symbol, Count blocks, int threads, int shared_bytes, void* arguments);

  Card card_{};
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  CUmodule module_ = nullptr;
  std::unordered_map<const char*, CUfunction> functions_;
  std::optional<Fault> lost_;
};

}  // namespace visionops::cuda
