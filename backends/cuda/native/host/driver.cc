#include "driver.h"

#include <mutex>

namespace visionops::cuda {
namespace {

// Code from a toolkit runs on drivers of the same major version, and later ones.
constexpr int kOldestVersion = CUDA_VERSION / 1000 * 1000;
// The number by which users know that driver.
constexpr const char* kOldestBranch = kOldestVersion == 12000   ? " (driver 525)"
                                      : kOldestVersion == 13000 ? " (driver 580)"
                                                                : "";

}  // namespace

std::string cuda_version(int version) {
  return "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

// Never closed: the driver keeps threads of its own.
void* Driver::open() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) {
    throw Fault("BACKEND_UNAVAILABLE", std::string("the NVIDIA driver did not load (") + dlerror() +
                                           "). Install it; in a container, pass the GPU through");
  }
  static std::once_flag loaded;
  std::call_once(loaded, shut_gate_at_exit);
  return library;
}

int Driver::checked_version() const {
  int found;
  if (const CUresult result = cuDriverGetVersion.call(&found))
    throw Fault("BACKEND_UNAVAILABLE", describe(cuDriverGetVersion.name, result));
  if (found >= kOldestVersion) return found;
  throw Fault("BACKEND_UNAVAILABLE", "the NVIDIA driver supports " + cuda_version(found) + ", and " +
                                         cuda_version(kOldestVersion) + kOldestBranch +
                                         " is needed. Update it");
}

std::string Driver::describe(const char* function, CUresult failure) const {
  const char *name = nullptr, *meaning = nullptr;
  const bool is_known = !cuGetErrorName.call(failure, &name) && !cuGetErrorString.call(failure, &meaning);
  const std::string cause =
      is_known ? std::string(name) + ", " + meaning : "error " + std::to_string(failure);
  return std::string(function) + " failed (" + cause + ")";
}

}  // namespace visionops::cuda
