#include "gpu.h"

#include <mutex>
#include <utility>

#include "addon/native/fields.h"

asm(R"(
  .pushsection .rodata
  .balign 16
visionops_fatbin:
  .incbin "build/kernels.fatbin"
  .popsection
)");
extern "C" __attribute__((visibility("hidden"))) const unsigned char visionops_fatbin[];

namespace visionops::cuda {
namespace {

constexpr int kOldestCapability = 75;

void expect(bool condition, const std::string& otherwise) {
  if (!condition) throw Fault("BACKEND_UNAVAILABLE", otherwise);
}

}  // namespace

Count counted(Index number) {
  if (number <= kMaxSize) return static_cast<Count>(number);
  throw Fault("TOO_LARGE", "once padded for the GPU, the call has a size of " + std::to_string(number) +
                               "; the limit is " + std::to_string(kMaxSize));
}

Gpu::Gpu(int ordinal) {
  try {
    open(ordinal);
  } catch (...) {
    close();
    throw;
  }
}

void Gpu::open(int ordinal) {
  const CUresult started = driver.cuInit.call(0);
  expect(started != CUDA_ERROR_NO_DEVICE,
         "the NVIDIA driver finds no card. Check nvidia-smi and CUDA_VISIBLE_DEVICES");
  if (started) fail("cuInit", started);

  int cards;
  call(driver.cuDeviceGetCount, &cards);
  expect(ordinal < cards, "there is no card of ordinal " + std::to_string(ordinal) + ": the driver finds " +
                              std::to_string(cards) + ", counted from 0");
  call(driver.cuDeviceGet, &device_, ordinal);
  describe_card();

  call(driver.cuDevicePrimaryCtxRetain, &context_, device_);
  call(driver.cuCtxSetCurrent, context_);
  call(driver.cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING);
  call(driver.cuEventCreate, &idle_, kBlockingEvent);
  load_kernels();
  static std::once_flag started_up;
  std::call_once(started_up, shut_gate_at_exit);
}

void Gpu::describe_card() {
  char name[256];
  call(driver.cuDeviceGetName, name, int{sizeof name}, device_);
  const auto attribute = [&](CUdevice_attribute which) {
    int value;
    call(driver.cuDeviceGetAttribute, &value, which, device_);
    return value;
  };
  const int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  const int minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  card_.name = name;
  card_.capability = 10 * major + minor;
  card_.processors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  card_.shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  card_.reserved_shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  card_.has_memory_pools = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
  expect(card_.capability >= kOldestCapability, card_.name + " has compute capability " +
                                                    std::to_string(major) + "." + std::to_string(minor) +
                                                    ", and 7.5 (Turing) is needed");
}

// Unlike a cubin, PTX needs a driver that is as new as the toolkit.
void Gpu::load_kernels() {
  const CUresult result = driver.cuModuleLoadData.call(&module_, visionops_fatbin);
  expect(result != CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
         card_.name + " must have the kernels compiled by its driver, which supports " +
             cuda_version(driver.version) + " where " + cuda_version(CUDA_VERSION) + " is needed. Update it");
  if (result) fail(driver.cuModuleLoadData.name, result);
}

void Gpu::close() noexcept {
  if (!context_) return;
  when_idle([&] {
    if (module_) driver.cuModuleUnload.call(module_);
    if (idle_) driver.cuEventDestroy.call(idle_);
    if (stream_) driver.cuStreamDestroy.call(stream_);
  });
  driver.cuDevicePrimaryCtxRelease.call(device_);
}

void Gpu::fail(const char* function, CUresult result) {
  const std::string message = driver.describe(function, result);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw Fault("OUT_OF_MEMORY", message);
  throw lost_.emplace("DEVICE_LOST", message);
}

void Gpu::launch(const char* symbol, Count blocks, int threads, int shared_bytes,
                 std::span<const std::byte> arguments) {
  if (blocks == 0) return;
  CUfunction& known = functions_[symbol];
  if (!known) {
    CUfunction function;
    call(driver.cuModuleGetFunction, &function, module_, symbol);
    if (shared_bytes > kPlainSharedBytes)
      call(driver.cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           shared_bytes);
    known = function;
  }
  if (!held_) return enqueue(known, blocks, threads, shared_bytes, arguments.data());
  held_->push_back({known, blocks, threads, shared_bytes, {arguments.begin(), arguments.end()}});
}

void Gpu::enqueue(CUfunction function, Count blocks, int threads, int shared_bytes, const void* arguments) {
  void* parameters[] = {const_cast<void*>(arguments)};
  call(driver.cuLaunchKernel, function, blocks, 1, 1, threads, 1, 1, shared_bytes, stream_, parameters,
       nullptr);
}

void Gpu::enqueue(std::span<const Launch> launches) {
  for (const auto& [function, blocks, threads, shared_bytes, arguments] : launches) {
    enqueue(function, blocks, threads, shared_bytes, arguments.data());
  }
}

CUstream Gpu::stream() noexcept {
  try {
    if (held_) enqueue(take_held());
  } catch (...) {
    held_failure_ = std::current_exception();
  }
  return stream_;
}

std::vector<Launch> Gpu::take_held() {
  if (held_failure_) std::rethrow_exception(std::exchange(held_failure_, nullptr));
  return std::exchange(held_, std::nullopt).value_or(std::vector<Launch>());
}

void Gpu::fill(void* memory, std::uint8_t value, Index bytes) {
  if (bytes == 0) return;
  if (held_)
    return launch<Fill>(ceil_div(bytes, Fill::kBlockBytes), {memory, static_cast<std::size_t>(bytes), value});
  call(driver.cuMemsetD8Async, address_of(memory), value, bytes, stream_);
}

// cuStreamSynchronize would spin, unless the flags of the context were changed for all who share it.
void Gpu::synchronize() {
  call(driver.cuEventRecord, idle_, stream());
  call(driver.cuEventSynchronize, idle_);
}

}  // namespace visionops::cuda
