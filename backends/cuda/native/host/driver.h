// NVIDIA's driver, opened at run time so that the addon loads on any machine.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <string>

#include "addon/native/fault.h"
#include "exit.h"

namespace visionops::cuda {

// Such as "CUDA 12.9", for 12090.
std::string cuda_version(int version);

class Driver {
  static void* open();
  int checked_version() const;

 public:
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

  std::string describe(const char* function, CUresult failure) const;

  void* const library = open();

// None may be newer than CUDA 12.0, which a test checks.
// cuda.h turns some of these names into versioned ones, such as cuMemAlloc_v2, before they are quoted.
#define QUOTED(name) #name
#define ENTRY(name) \
  const Entry<decltype(::name)> name { library, QUOTED(name) }
  ENTRY(cuGetErrorName);
  ENTRY(cuGetErrorString);
  ENTRY(cuDriverGetVersion);
  // Before the others are looked up, since a driver that is too old lacks some of them.
  const int version = checked_version();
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
