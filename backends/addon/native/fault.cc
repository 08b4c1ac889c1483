#include "fault.h"

namespace visionops {
namespace {

// Never destroyed: process.exit() runs static destructors while the devices' threads still work.
const Fault& kOutOfMemory = *new Fault("OUT_OF_MEMORY", "the process is out of memory");
const Fault& kUnexpected = *new Fault("DEVICE_LOST", "the native backend failed unexpectedly");

}  // namespace

Fault current_fault() noexcept {
  try {
    throw;
  } catch (const Fault& fault) {
    return fault;
  } catch (const std::bad_alloc&) {
    return kOutOfMemory;
  } catch (...) {
    return kUnexpected;
  }
}

}  // namespace visionops
