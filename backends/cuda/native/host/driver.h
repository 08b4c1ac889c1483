// NVIDIA's driver, opened at run time so that the addon loads on any machine.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <string>

#include "addon/native/fault.h"
#include "exit.h"

namespace visionops::cuda {

class Driver {
 public:
  // Never closed: the driver keeps threads of its own.
  static void* open() {
    if (void* library = dlopen("libcuda.so.1", RTLD_NOW)) return library;
    throw Fault("BACKEND_UNAVAILABLE", std::string("the NVIDIA driver did not load (") + dlerror() +
                                           "). Install it; in a container, pass the GPU through");
  }

  template <typename Function>
  class Entry {
   public:
    Entry(void* library, const char* name)
        : name(name), function_(reinterpret_cast<Function*>(dlsym(library, name))) {
      if (!function_)
        throw Fault("BACKEND_UNAVAILABLE", std::string("the NVIDIA driver lacks ") + name + ". Update it");
    }

    template <typename... Arguments>
    CUresult call(Arguments... arguments) const {
      const GatePass pass;
      return pass ? function_(arguments...) : CUDA_ERROR_DEINITIALIZED;
    }

    const char* const name;

   private:
    Function* const function_;
  };

  std::string describe(CUresult result) const {
    const char *name = nullptr, *meaning = nullptr;
    if (cuGetErrorName.call(result, &name) || cuGetErrorString.call(result, &meaning)) {
      return "error " + std::to_string(result);
    }
    return std::string(name) + ", " + meaning;
  }

  void* const library = open();

// None may be newer than CUDA 12.0, which a test checks.
// cuda.h turns some of these names into versioned ones, such as cuMemAlloc_v2, before they are quoted.
#define QUOTED(name) #name
#define ENTRY(name) \
  const Entry<decltype(::name)> name { library, QUOTED(name) }
  ENTRY(cuGetErrorName);
  ENTRY(cuGetErrorString);
  ENTRY(cuDriverGetVersion);
  ENTRY(cuInit);
  ENTRY(cuDeviceGetCount);
  ENTRY(cuDeviceGet);
  ENTRY(cuDeviceGetName);
  ENTRY(cuDeviceGetAttribute);
  ENTRY(cuDevicePrimaryCtxRetain);
  ENTRY(cuDevicePrimaryCtxRelease);
  ENTRY(cuCtxSetCurrent);
  ENTRY(cuCtxPushCurrent);
  ENTRY(cuCtxPopCurrent);
  ENTRY(cuModuleLoadData);
  ENTRY(cuModuleUnload);
  ENTRY(cuModuleGetFunction);
  ENTRY(cuFuncSetAttribute);
  ENTRY(cuLaunchKernel);
  ENTRY(cuGraphCreate);
  ENTRY(cuGraphAddKernelNode);
  ENTRY(cuGraphInstantiateWithFlags);
  ENTRY(cuGraphExecKernelNodeSetParams);
  ENTRY(cuGraphLaunch);
  ENTRY(cuGraphExecDestroy);
  ENTRY(cuGraphDestroy);
  ENTRY(cuStreamCreate);
  ENTRY(cuStreamDestroy);
  ENTRY(cuEventCreate);
  ENTRY(cuEventRecord);
  ENTRY(cuEventQuery);
  ENTRY(cuEventSynchronize);
  ENTRY(cuEventDestroy);
  ENTRY(cuMemPoolCreate);
  ENTRY(cuMemPoolTrimTo);
  ENTRY(cuMemPoolDestroy);
  ENTRY(cuMemAllocFromPoolAsync);
  ENTRY(cuMemFreeAsync);
  ENTRY(cuMemAlloc);
  ENTRY(cuMemFree);
  ENTRY(cuMemHostAlloc);
  ENTRY(cuMemFreeHost);
  ENTRY(cuMemsetD8Async);
  ENTRY(cuMemcpyHtoDAsync);
  ENTRY(cuMemcpyDtoHAsync);
  ENTRY(cuMemcpyDtoDAsync);
#undef ENTRY
#undef QUOTED
};

}  // namespace visionops::cuda
