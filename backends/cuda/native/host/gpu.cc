#include "gpu.h"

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
// Code from a toolkit runs on drivers of the same major version, and later ones.
constexpr int kOldestDriver = CUDA_VERSION / 1000 * 1000;

std::string dotted(int major, int minor) { return std::to_string(major) + "." + std::to_string(minor); }
std::string cuda_version(int version) { return "CUDA " + dotted(version / 1000, version % 1000 / 10); }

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
  call(driver.cuDriverGetVersion, &card_.driver_version);
  expect(card_.driver_version >= kOldestDriver, "the NVIDIA driver supports " +
                                                    cuda_version(card_.driver_version) + ", and " +
                                                    cuda_version(kOldestDriver) + " is needed. Update it");
  const CUresult started = driver.cuInit.call(0);
  expect(started != CUDA_ERROR_NO_DEVICE,
         "the NVIDIA driver finds no card. Check nvidia-smi and CUDA_VISIBLE_DEVICES");
  if (started) fail("cuInit", started);

  int cards;
  call(driver.cuDeviceGetCount, &cards);
  expect(ordinal < cards, "there is no card of ordinal " + std::to_string(ordinal) + ": the driver finds " +
                              std::to_string(cards) + ", counted from 0");
  call(driver.cuDeviceGet, &device_, ordinal);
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
  expect(card_.capability >= kOldestCapability,
         card_.name + " has compute capability " + dotted(major, minor) + ", and 7.5 (Turing) is needed");

  call(driver.cuDevicePrimaryCtxRetain, &context_, device_);
  call(driver.cuCtxSetCurrent, context_);
  call(driver.cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING);
  call(driver.cuModuleLoadData, &module_, visionops_fatbin);
}

void Gpu::close() noexcept {
  if (!context_) return;
  when_idle([&] {
    if (module_) driver.cuModuleUnload.call(module_);
    if (stream_) driver.cuStreamDestroy.call(stream_);
  });
  driver.cuDevicePrimaryCtxRelease.call(device_);
}

void Gpu::fail(const char* function, CUresult result) {
  const std::string message = std::string(function) + " failed (" + driver.describe(result) + ")";
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw Fault("OUT_OF_MEMORY", message);
  throw lost_.emplace("DEVICE_LOST", message);
}

void Gpu::launch(const char* symbol, Count blocks, int threads, int shared_bytes, void* arguments) {
  if (blocks == 0) return;
  CUfunction& known = functions_[symbol];
  if (!known) {
    CUfunction function;
    call(driver.cuModuleGetFunction, &function, module_, symbol);
    call(driver.cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes);
    known = function;
  }
  call(driver.cuLaunchKernel, known, blocks, 1, 1, threads, 1, 1, shared_bytes, stream_, &arguments, nullptr);
}

void Gpu::fill_with_zeros(void* memory, Index bytes) {
  if (bytes > 0) call(driver.cuMemsetD8Async, address_of(memory), 0, bytes, stream_);
}

// Should this fail, so will the next call that is checked.
void Gpu::fill_with_nan(void* memory, Index bytes) noexcept {
  if (bytes > 0) driver.cuMemsetD8Async.call(address_of(memory), 0xff, bytes, stream_);
}

std::byte* Gpu::allocate(Index bytes) try {
  CUdeviceptr memory;
  call(driver.cuMemAlloc, &memory, bytes);
  return reinterpret_cast<std::byte*>(memory);
} catch (const Fault&) {
  if (lost_) throw;
  return nullptr;
}

void Gpu::release(std::byte* memory) noexcept {
  when_idle([&] { driver.cuMemFree.call(address_of(memory)); });
}

}  // namespace visionops::cuda
